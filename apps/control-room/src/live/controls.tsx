import type { Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { ActionButton, ActionForm, NumberField, Toggles } from '../parts/actions';
import { FIRST_CAP, FIRST_CROWD } from './guide';

export function Controls({ now }: { now: Snapshot }): ReactNode {
  const hotKey = now.hotKeys?.keys.find(({ hot }) => hot)?.key;

  return (
    <aside className="controls" aria-label="Controls">
      <section>
        <h2>Remedies for hot reads</h2>
        <Toggles switches={now.switches} group="read" />
        <ActionButton action={{ type: 'isolate', key: hotKey ?? '' }} disabled={!hotKey}>
          Give the hot key its own shard
        </ActionButton>
      </section>
      <section>
        <h2>Your own crowd</h2>
        <ActionForm
          submit="Send"
          silent
          action={(field) => ({
            type: 'start-crowd',
            product: Number(field('product')),
            share: Number(field('share')) / 100,
            rate: Number(field('rate')),
            seconds: Number(field('seconds')),
          })}
        >
          <NumberField
            name="product"
            label="Product"
            range={[1, 2 ** 31 - 1]}
            initially={FIRST_CROWD.product}
          />
          <NumberField
            name="share"
            label="Its share, %"
            range={[0, 100]}
            initially={FIRST_CROWD.share * 100}
          />
          <NumberField
            name="rate"
            label="Requests/s"
            range={[10, 5000]}
            initially={FIRST_CROWD.rate}
          />
          <NumberField
            name="seconds"
            label="Seconds"
            range={[5, 600]}
            initially={FIRST_CROWD.seconds}
          />
        </ActionForm>
      </section>
      <section>
        <h2>
          Shard cap <span className="muted">{now.cap === null ? 'none' : `${now.cap}/s`}</span>
        </h2>
        <ActionForm
          submit="Cap"
          silent
          action={(field) => ({ type: 'cap', perSecond: Number(field('cap')) })}
          beside={
            <ActionButton action={{ type: 'cap', perSecond: null }} disabled={!now.cap} silent>
              Off
            </ActionButton>
          }
        >
          <NumberField name="cap" label="Commands/s" range={[5, 1_000_000]} initially={FIRST_CAP} />
        </ActionForm>
      </section>
      <details>
        <summary>Other switches</summary>
        <Toggles switches={now.switches} group="other" />
      </details>
    </aside>
  );
}

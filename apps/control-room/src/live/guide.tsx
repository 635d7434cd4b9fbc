import type { CrowdPlan, Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { percent } from '../format';
import { ActionButton } from '../parts/actions';
import { isOn, stepsDone } from './guide-steps';

/** The celebrity's shard gets about 200 reads per second, and each of the others 25. */
export const FIRST_CROWD: CrowdPlan = { product: 42, share: 0.7, rate: 250, seconds: 120 };
export const FIRST_CAP = 120;

/**
 * A walkthrough in four steps. Each is marked done from the shop's state, so every viewer sees the
 * same progress.
 */
export function Guide({ now }: { now: Snapshot }): ReactNode {
  const { crowd, hotKeys } = now;
  const hotKey = hotKeys?.keys.find(({ hot }) => hot);
  const isFixed = isOn(now, 'nearCache');
  const done = stepsDone(now);
  const current = done.indexOf(false);
  const look = (step: number): string => (step === current ? 'small primary' : 'small');
  const step = (index: number, name: string, text: ReactNode, control: ReactNode): ReactNode => (
    <li aria-current={index === current ? 'step' : undefined} data-done={done[index] || undefined}>
      <h2>
        {name}
        {done[index] && <span className="visually-hidden"> (done)</span>}
      </h2>
      <p className="muted">{text}</p>
      {control}
    </li>
  );
  const plan = crowd ?? FIRST_CROWD;

  return (
    <ol className="guide" aria-label="Overload a shard, then fix it">
      {step(
        0,
        'Set the scene',
        'Turns the remedies off, and caps the shards so that a laptop can overload one.',
        <ActionButton action={{ type: 'set-scene', cap: FIRST_CAP }} look={look(0)} silent>
          Set the scene
        </ActionButton>,
      )}
      {step(
        1,
        'Send a crowd',
        now.crowdFailure ? (
          <span className="error-text">{now.crowdFailure}.</span>
        ) : (
          `${plan.rate} requests per second from k6, ${percent(plan.share)} of them for product ${plan.product}.`
        ),
        <div className="row">
          <ActionButton
            action={crowd ? { type: 'stop-crowd' } : { type: 'start-crowd', ...FIRST_CROWD }}
            look={look(1)}
            silent
          >
            {crowd ? 'Stop the crowd' : 'Send the crowd'}
          </ActionButton>
          {crowd && <span className="muted">{timeLeft(crowd.endsAt, now.at)}</span>}
        </div>,
      )}
      {step(
        2,
        'Find the hot key',
        'A key belongs to one slot and a slot to one shard, so all its reads go there.',
        hotKey ? (
          <p className="trail">
            <mark>{hotKey.key}</mark> → slot {hotKey.slot} → <span>{hotKey.node ?? 'no node'}</span>
          </p>
        ) : (
          <p className="trail muted">
            {hotKeys?.gateways
              ? 'No gateway counts a key as hot now'
              : 'Unknown: no gateway has answered'}
          </p>
        ),
      )}
      {step(
        3,
        'Fix it',
        'The near cache lets each gateway answer for hot keys from its own memory.',
        <ActionButton
          action={{ type: 'switch', name: 'nearCache', on: !isFixed }}
          look={look(3)}
          silent
        >
          Turn the near cache {isFixed ? 'off' : 'on'}
        </ActionButton>,
      )}
    </ol>
  );
}

function timeLeft(endsAt: number | null, at: number): string {
  return endsAt ? `${Math.max(0, Math.round((endsAt - at) / 1000))} s left` : 'k6 is starting…';
}

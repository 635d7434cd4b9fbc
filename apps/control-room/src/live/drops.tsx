import './drops.css';
import type { Drop } from '@doorbuster/contracts';
import { useState, type ReactNode } from 'react';
import type { Live } from '../api/live';
import { rounded } from '../format';
import { ActionForm, NumberField, Toggles } from '../parts/actions';
import { TimeChart } from '../parts/time-chart';

/** There can be 100 drops, so the charts of the others are drawn only when they are opened. */
const OPEN_AT_FIRST = 2;

const STATES = {
  open: { tone: 'good', label: 'Open' },
  scheduled: { tone: 'info', label: 'Scheduled' },
  'sold-out': { tone: 'bad', label: 'Sold out' },
};

const FIGURES = [
  { name: 'waiting', label: 'In line', colour: 'var(--series-0)' },
  { name: 'admitted', label: 'Admitted so far', colour: 'var(--series-1)' },
  { name: 'available', label: 'In stock', colour: 'var(--series-2)' },
] as const;

/** Each drop's line, admissions and stock. Without a drop it shows nothing. */
export function Drops(live: Live): ReactNode {
  const { now, history } = live;
  const known = history.findLast(({ drops }) => drops)?.drops ?? [];
  if (known.length === 0) return null;
  const drops = Object.keys(STATES).flatMap((state) => known.filter((d) => d.state === state));
  const waitingRoom = now.switches.filter(({ name }) => name === 'waitingRoom');

  return (
    <section className="drops" aria-label="Drops">
      <div className="panel">
        {!now.drops && (
          <p className="notice" data-tone="warn">
            Checkout does not answer. These are its last figures.
          </p>
        )}
        {drops.map((drop, index) => (
          <DropCharts key={drop.id} {...live} drop={drop} startsOpen={index < OPEN_AT_FIRST} />
        ))}
      </div>
      <div className="controls">
        <section>
          <h2>All drops</h2>
          <Toggles switches={waitingRoom} group="other" />
          <ActionForm
            key={now.dropTurnSeconds}
            submit="Set"
            action={(field) => ({ type: 'drop-turn', seconds: Number(field('turn')) })}
          >
            <NumberField
              name="turn"
              label="A turn lasts, s"
              range={[1, 3600]}
              initially={now.dropTurnSeconds}
            />
          </ActionForm>
        </section>
      </div>
    </section>
  );
}

function DropCharts(props: Live & { drop: Drop; startsOpen: boolean }): ReactNode {
  const { drop, startsOpen, ...live } = props;
  const [isOpen, setOpen] = useState(startsOpen);
  const { tone, label } = STATES[drop.state];
  const opensAt = new Date(drop.opensAt).toLocaleString(undefined, { timeZoneName: 'short' });

  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <h2>Drop of product {drop.productId}</h2>{' '}
        <span className="badge" data-tone={tone}>
          {label}
        </span>{' '}
        <span className="muted">
          {drop.state === 'scheduled'
            ? `Opens ${opensAt}`
            : `${rounded(drop.holding)} holding stock`}{' '}
          · limit {rounded(drop.perAccountLimit)} · up to {rounded(drop.admitPerSecond)} admissions
          per second
        </span>
      </summary>
      {isOpen && (
        <div className="drop-charts">
          {FIGURES.map(({ name, label, colour }) => (
            <div key={name}>
              <h3>
                {label} <data value={drop[name]}>{rounded(drop[name])}</data>
              </h3>
              <TimeChart
                {...live}
                label={`${label}, for product ${drop.productId}, over the last minute`}
                lines={[
                  {
                    colour,
                    filled: true,
                    read: ({ drops }) => drops?.find(({ id }) => id === drop.id)?.[name],
                  },
                ]}
                atLeast={10}
                place="lower"
              />
            </div>
          ))}
        </div>
      )}
    </details>
  );
}

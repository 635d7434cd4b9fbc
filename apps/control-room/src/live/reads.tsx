import type { RoomReads } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import type { ReactNode } from 'react';
import { percent, rounded, sum, title } from '../format';
import { Meter } from '../parts/meter';
import { latencyAt } from './latency';

const SLOW_MS = 50;

function NoReads({ reads }: { reads: RoomReads | null }): ReactNode {
  return (
    <p className="blank">
      {reads ? 'No product was served in the last second.' : 'Unknown: no figures from a gateway.'}
    </p>
  );
}

/** On a log scale, a queue on one shard shows as a second hump beside the quick reads. */
export function Latency({ reads }: { reads: RoomReads | null }): ReactNode {
  const buckets = reads?.latency ?? [];
  const tallest = Math.max(0, ...buckets.map(({ perSecond }) => perSecond));
  const at = (share: number): string => formatFigure(latencyAt(share, reads), 'ms');
  return (
    <section>
      <header className="spread">
        <h2>Latency</h2>
        {tallest > 0 && (
          <span className="muted">
            p50 <b>{at(0.5)}</b> · p99 <b>{at(0.99)}</b>
          </span>
        )}
      </header>
      {tallest === 0 ? (
        <NoReads reads={reads} />
      ) : (
        <div className="histogram" role="img" aria-label="Product reads by how long they took">
          {buckets.map(({ upToMs, perSecond }, index) => (
            <div key={index} data-slow={(upToMs ?? Infinity) > SLOW_MS || undefined}>
              <div style={{ height: percent(perSecond / tallest) }} />
              {upToMs && Number.isInteger(Math.log10(upToMs)) && (
                <small>{upToMs < 1000 ? `${upToMs} ms` : `${upToMs / 1000} s`}</small>
              )}
            </div>
          ))}
        </div>
      )}
    </section>
  );
}

export function Tiers({ reads }: { reads: RoomReads | null }): ReactNode {
  const { nearCache = 0, redis = 0, postgres = 0, ...remedies } = reads?.byTier ?? {};
  const inUse = Object.entries(remedies).filter(([, perSecond]) => perSecond > 0);
  const failed = reads?.failedPerSecond ?? 0;
  const tiers = Object.entries({
    nearCache,
    ...Object.fromEntries(inUse),
    redis,
    postgres,
    failed,
  });
  const total = sum(tiers.map(([, perSecond]) => perSecond));
  const colours: Record<string, string> = {
    redis: 'var(--info)',
    postgres: 'var(--warn)',
    failed: 'var(--hot)',
  };
  return (
    <section>
      <header className="spread">
        <h2>Served from</h2>
        {total > 0 && <span className="muted">{rounded(total)}/s</span>}
      </header>
      {total === 0 ? (
        <NoReads reads={reads} />
      ) : (
        <table>
          <tbody>
            {tiers.map(([tier, perSecond]) => (
              <tr key={tier}>
                <th scope="row">{title(tier)}</th>
                <td className="wide">
                  <Meter share={perSecond / total} colour={colours[tier] ?? 'var(--good)'} />
                </td>
                <td className="share">{percent(perSecond / total)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

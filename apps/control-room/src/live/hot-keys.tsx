import type { DiagnosedHotKeys, RoomNode, Snapshot } from '@doorbuster/contracts';
import { useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { call } from '../api/http';
import { useRole } from '../api/session';
import { percent, rounded } from '../format';
import { Meter } from '../parts/meter';
import { NodeName } from '../parts/node-name';
import { Scrolls } from '../parts/scrolls';
import { Failure } from '../parts/states';
import { describeDiagnosis, situationOf, type Finding } from './findings';

/** A diagnosis runs MONITOR on the nodes, so it runs only once, and not for a short burst. */
const HOT_FOR_MS = 1500;
const KEYS_SHOWN = 4;

export function HotKeys({ now, hot }: { now: Snapshot; hot?: RoomNode }): ReactNode {
  const situation = situationOf(now, hot);
  const diagnosis = useQuery({
    queryKey: ['diagnosis', situation],
    gcTime: 0,
    queryFn: () => call<DiagnosedHotKeys>('/api/hot-keys'),
    enabled: false,
  });
  const { refetch, data, isFetching } = diagnosis;
  // A lab's figures must not include the cost of MONITOR.
  const isWanted = useRole() === 'admin' && !now.lab && hot !== undefined;
  useEffect(() => {
    if (!isWanted) return;
    const timer = setTimeout(() => void refetch(), HOT_FOR_MS);
    return () => clearTimeout(timer);
  }, [situation, isWanted, refetch]);

  const keys = now.hotKeys?.keys.filter(({ perSecond }) => perSecond >= 0.5) ?? [];
  return (
    <>
      <section>
        <header className="spread">
          <h2>Most read keys</h2>
          <button
            className="button tiny"
            aria-busy={isFetching}
            disabled={!!now.lab}
            onClick={() => void refetch()}
          >
            Diagnose
          </button>
        </header>
        {keys.length === 0 ? (
          <p className="blank">
            {now.hotKeys?.gateways
              ? 'Nobody is reading products.'
              : 'Unknown: no gateway has answered.'}
          </p>
        ) : (
          <Scrolls label="Most read keys">
            <table>
              <thead>
                <tr>
                  <th>Key</th>
                  <th colSpan={2}>Share</th>
                  <th>Reads/s</th>
                  <th>Slot</th>
                  <th>Shard</th>
                </tr>
              </thead>
              <tbody>
                {keys
                  .slice(0, KEYS_SHOWN)
                  .map(({ key, hot: isHot, share, perSecond, slot, node }) => (
                    <tr key={key}>
                      <th scope="row">{isHot ? <mark>{key}</mark> : key}</th>
                      <td className="wide">
                        <Meter share={share} colour={isHot ? 'var(--hot)' : undefined} />
                      </td>
                      <td>{percent(share)}</td>
                      <td>{rounded(perSecond)}</td>
                      <td>{slot}</td>
                      <td>
                        <NodeName nodes={now.clusters.cache} name={node} />
                      </td>
                    </tr>
                  ))}
              </tbody>
            </table>
          </Scrolls>
        )}
        <Failure error={diagnosis.error} />
      </section>
      {data && <Findings findings={describeDiagnosis(data, hot)} at={diagnosis.dataUpdatedAt} />}
    </>
  );
}

function Findings({ findings, at }: { findings: Finding[]; at: number }): ReactNode {
  return (
    <div className="findings" role="status">
      <span className="muted">Diagnosis at {new Date(at).toLocaleTimeString()}</span>
      {findings.map(({ lead, text }) => (
        <p key={`${lead} ${text}`}>
          {lead && <strong>{lead}</strong>} {text}
        </p>
      ))}
    </div>
  );
}

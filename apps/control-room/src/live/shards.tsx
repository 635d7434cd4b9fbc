import type { Snapshot } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { colourOf, percent, rateOf, rounded } from '../format';
import { NodeName } from '../parts/node-name';
import { describeShard } from './summary';

/** Each cache shard as a vertical gauge of its load. */
export function Shards({ now: { clusters, cap } }: { now: Snapshot }): ReactNode {
  const nodes = clusters.cache;
  const full = Math.max(cap ? cap * 1.6 : 100, ...nodes.map((node) => rateOf(node) * 1.1));
  return (
    <ul className="shards" aria-label="Commands per second now">
      {nodes.map((node, index) => {
        if (node.role === 'replica') return null;
        const rate = rateOf(node);
        const isOver = cap !== null && rate > cap;
        return (
          <li key={node.address} data-role={node.role} data-over={isOver || undefined}>
            <strong>
              <data value={rate}>{node.load ? rounded(rate) : '–'}</data>
              <small>/s</small>
            </strong>
            <div className="door" aria-hidden>
              <div
                className="level"
                style={{ height: percent(rate / full), color: colourOf(index) }}
              />
              {cap !== null && <div className="cap" style={{ bottom: percent(cap / full) }} />}
            </div>
            <NodeName nodes={nodes} name={node.name} />
            <small className={isOver || !node.answers ? 'error-text' : 'muted'}>
              {describeShard(node, cap)}
            </small>
          </li>
        );
      })}
    </ul>
  );
}

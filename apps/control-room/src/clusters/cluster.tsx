import type { RoomCluster, RoomNode } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import type { ReactNode } from 'react';
import type { Live } from '../api/live';
import { colourOf, percent, rateOf, rounded, sentence, sum } from '../format';
import { ActionButton } from '../parts/actions';
import { LoadChart } from '../parts/load-chart';
import { Meter } from '../parts/meter';
import { NodeName } from '../parts/node-name';
import { Scrolls } from '../parts/scrolls';
import { MoveSlots, SlotMap } from './slots';

const RANGES_SPELLED_OUT = 2;

export function Cluster(props: Live & { cluster: RoomCluster; holds: string }): ReactNode {
  const { cluster, holds, ...live } = props;
  const nodes = live.now.clusters[cluster];
  const cap = cluster === 'cache' ? live.now.cap : null;
  const full = Math.max(cap ?? 100, ...nodes.map(rateOf));
  // Each replica under its primary.
  const shardOf = (node: RoomNode): number =>
    nodes.findIndex(({ address }) => address === (node.follows ?? node.address));
  const rows = nodes.toSorted((a, b) => shardOf(a) - shardOf(b) || +!!a.follows - +!!b.follows);

  const row = (node: RoomNode): ReactNode => {
    const { address, name, load } = node;
    const isOver = rateOf(node) > (cap ?? Infinity);
    const trouble = troubleOf(node);
    const button = (fault: 'crash' | 'freeze' | 'fail-over', text: string): ReactNode => (
      <ActionButton
        action={{ type: 'node', cluster, address, fault }}
        look="tiny"
        label={`${text} ${name}`}
        disabled={!node.answers}
      >
        {text}
      </ActionButton>
    );
    return (
      <tr key={address} data-role={node.role}>
        <th scope="row">
          <NodeName nodes={nodes} name={name} />
        </th>
        <td className="text">{trouble ? <b className="error-text">{trouble}</b> : node.role}</td>
        <td className="text roomy">{describeSlots(node)}</td>
        <td className="wide roomy">
          <Meter
            share={rateOf(node) / full}
            colour={isOver ? 'var(--hot)' : colourOf(nodes.indexOf(node))}
          />
        </td>
        <td>{load && rounded(load.commandsPerSecond)}</td>
        <td>{load && percent(load.cpu)}</td>
        <td title={load ? `of ${formatFigure(load.maxMemoryBytes, 'B')}` : undefined}>
          {load && formatFigure(load.memoryBytes, 'B')}
        </td>
        <td>{load && rounded(load.evictionsPerSecond)}</td>
        <td className="faults">
          {node.role === 'primary' &&
            nodes.some(({ follows }) => follows === address) &&
            button('fail-over', 'Fail over')}{' '}
          {button('freeze', 'Freeze')} {button('crash', 'Crash')}
        </td>
      </tr>
    );
  };

  return (
    <section className="panel stack cluster" aria-label={`The ${cluster} cluster`}>
      <header>
        <h2>{sentence(cluster)}</h2>
        <p className="muted">{holds}</p>
      </header>
      {nodes.length === 0 ? (
        <p className="notice" data-tone="bad">
          No node of this cluster answers.
        </p>
      ) : (
        <>
          <SlotMap nodes={nodes} cap={cap} />
          <Scrolls label={`The nodes of ${cluster}`}>
            <table>
              <thead>
                <tr>
                  <th>Node</th>
                  <th className="text">Role</th>
                  <th className="text roomy">Slots</th>
                  <td className="roomy" />
                  <th>Commands/s</th>
                  <th>CPU</th>
                  <th>Memory</th>
                  <th>Evicted/s</th>
                  <th className="roomy">Faults</th>
                </tr>
              </thead>
              <tbody>{rows.map(row)}</tbody>
            </table>
          </Scrolls>
          <LoadChart {...live} cluster={cluster} />
          <MoveSlots cluster={cluster} nodes={nodes} />
        </>
      )}
    </section>
  );
}

function troubleOf({
  answers,
  cannotSave,
  hasJustRestarted,
  openSlots,
}: RoomNode): string | undefined {
  if (!answers) return 'no answer';
  if (cannotSave) return 'cannot save';
  if (openSlots.length > 0) return `${openSlots.length} half moved`;
  return hasJustRestarted ? 'restarted' : undefined;
}

function describeSlots({ slots }: RoomNode): string {
  if (slots.length <= RANGES_SPELLED_OUT) {
    return slots.map((range) => [...new Set(range)].join('–')).join(', ');
  }
  return `${rounded(sum(slots.map(([first, last]) => last - first + 1)))} in ${slots.length} ranges`;
}

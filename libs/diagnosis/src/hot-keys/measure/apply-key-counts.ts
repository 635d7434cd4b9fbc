/** Where a node counts bytes and CPU time by key, its figures replace our estimates. */
import { busiestFirst, noTraffic, type NodeLoad } from '@doorbuster/cluster-ops';
import { groupBy } from '@doorbuster/redis-patterns';
import { sumOf } from '../../statistics.js';
import type { Cost, KeyLoad } from '../measurements.js';
import type { KeyCounts } from './server-counts.js';

export function applyKeyCounts(keys: KeyLoad[], counts: KeyCounts): void {
  replace(keys, 'bytesPerSecond', counts.bytes, counts.totalBytes, 1 / counts.seconds);
  replace(keys, 'cpu', counts.cpuMs, counts.totalCpuMs, 1 / counts.seconds / 1000);
}

/**
 * The node lists only its costliest keys, and does not tell their databases. So the keys of one
 * name share its figure, and the keys that it does not list share the rest of its total.
 */
function replace(
  keys: KeyLoad[],
  figure: 'bytesPerSecond' | 'cpu',
  listed: Map<string, number>,
  total: number,
  toRate: number,
): void {
  const rest = Math.max(0, total - sumOf([...listed.values()]));
  const weightOf = (key: KeyLoad): number => key[figure] || key.perSecond * Number.EPSILON;
  for (const [name, group] of groupBy(keys, ({ printed }) => listed.has(printed) && printed)) {
    const rate = toRate * (name === false ? rest : listed.get(name)!);
    const weight = sumOf(group.map(weightOf));
    for (const key of group) key[figure] = (rate * weightOf(key)) / weight;
  }
}

/** Without MONITOR, nothing counts a key's commands. Its share of the CPU time stands in. */
export function keysFromCounts(
  node: string,
  counts: KeyCounts,
  load: NodeLoad,
): { keys: KeyLoad[]; total: Cost } {
  const { seconds, totalBytes, totalCpuMs } = counts;
  const commandsPerSecond = load.commands / (load.timeMs / 1000);
  const readShare = Math.min(1, load.keyReads / load.commands);
  const keys = [...counts.cpuMs].map(([printed, cpuMs]): KeyLoad => {
    const perSecond = (commandsPerSecond * cpuMs) / totalCpuMs;
    return {
      ...noTraffic(printed, 0, node),
      perSecond,
      reads: perSecond * readShare,
      bytesPerSecond: (counts.bytes.get(printed) ?? 0) / seconds,
      cpu: cpuMs / seconds / 1000,
    };
  });
  const total = {
    perSecond: commandsPerSecond,
    bytesPerSecond: totalBytes / seconds,
    cpu: totalCpuMs / seconds / 1000,
  };
  return { keys: keys.sort(busiestFirst), total };
}

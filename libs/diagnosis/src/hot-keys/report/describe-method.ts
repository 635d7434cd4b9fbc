/** Says where a server's figures come from, and what getting them cost the server. */
import { factsOf, type NodeLoad } from '@doorbuster/cluster-ops';
import { formatFigure } from '@doorbuster/formatting';
import { sumOf } from '../../statistics.js';
import type { Server } from '../measure/discover.js';
import type { Examination } from '../measure/examine.js';
import type { Watched } from '../measure/watch-node.js';

/** Of one core. */
const NOTABLE_CPU = 0.05;

export function describeMethod(server: Server, examination: Examination): string[] {
  const { watched } = examination;
  return [
    ...describeMonitor(watched),
    ...describeCosts(examination),
    ...describeKeyless(watched),
    ...describeReplicas(server, watched),
  ];
}

function describeMonitor(watched: Watched[]): string[] {
  const sampled = watched.filter(({ sample }) => sample);
  if (sampled.length === 0) return [];
  const samples = sampled.map(({ sample }) => sample!);
  const seconds = formatFigure(Math.max(...samples.map((sample) => sample.seconds)));
  const commands = formatFigure(sumOf(samples.map((sample) => sample.commands)));
  const bytes = formatFigure(sumOf(samples.map((sample) => sample.bytes)), 'B');
  const lines = [
    `Commands were counted with MONITOR, which ran for ${seconds} s and sent ${commands} lines (${bytes}).`,
  ];

  for (const { node, sample } of sampled) {
    if (sample!.endedBy === 'time') continue;
    const after = formatFigure(sample!.seconds * 1000, 'ms');
    lines.push(
      `On ${node}, it reached its limit of ${sample!.endedBy} and stopped after ${after}.`,
    );
  }
  if (sampled.every(({ quiet, load }) => quiet && load)) {
    const [before, during] = [sampled.map(({ quiet }) => quiet!), sampled.map(({ load }) => load!)];
    lines.push(`Just before MONITOR: ${describeLoad(before)}. With it: ${describeLoad(during)}.`);
  }
  return lines;
}

function describeLoad(loads: NodeLoad[]): string {
  const perSecond = sumOf(loads.map(({ commands, timeMs }) => (1000 * commands) / timeMs));
  const cpu = sumOf(loads.map(({ cpuMs, timeMs }) => cpuMs / timeMs));
  return `${formatFigure(perSecond)} commands per second on ${formatFigure(cpu, '%')} of a core`;
}

function describeCosts({ watched, keys }: Examination): string[] {
  const counted = watched.filter(({ keyCounts }) => keyCounts);
  const sized = keys.filter(({ size }) => size !== undefined).length;
  const lines: string[] = [];
  if (counted.length > 0) {
    const where =
      counted.length < watched.length ? ` on ${counted.map(({ node }) => node).join(', ')}` : '';
    lines.push(`Bytes and CPU time${where} are the server's own count, by HOTKEYS.`);
  }
  if (counted.some(({ sample }) => !sample)) {
    lines.push("Without MONITOR, a key's commands are estimated from its share of the CPU time.");
  }
  if (counted.length < watched.length && keys.length > 0) {
    if (keys.some(({ bytesPerSecond }) => bytesPerSecond !== null)) {
      lines.push(
        `Bytes are estimates: the requests, and replies by MEMORY USAGE of ${formatFigure(sized)} keys.`,
      );
    }
    if (keys.some(({ cpu }) => cpu !== null)) {
      lines.push("CPU time is an estimate: each command's time in INFO, divided among its keys.");
    }
  }
  return lines;
}

/** A node can be busy with KEYS, SCAN or PUBLISH, which no ranking of keys shows. */
function describeKeyless(watched: Watched[]): string[] {
  return watched.flatMap(({ node, load }) =>
    Object.entries(load?.microsecondsByName ?? {}).flatMap(([name, microseconds]) => {
      const cpu = microseconds / 1000 / load!.timeMs;
      if (cpu < NOTABLE_CPU || factsOf(name).keys !== 'none') return [];
      const used = `${formatFigure(cpu, '%')} of a core on ${node}`;
      return `${name.toUpperCase()} took ${used}. It names no key, so it is not ranked.`;
    }),
  );
}

function describeReplicas(
  { source, shards, isReplica, replicaCount }: Server,
  watched: Watched[],
): string[] {
  if (source === 'standalone') {
    if (isReplica) return ["This replica gets its primary's writes, but not its primary's reads."];
    return replicaCount > 0
      ? ['Reads on its replicas are not seen. Examine each by its own address.']
      : [];
  }
  const read = shards
    .flatMap(({ replicas }) => replicas.map(({ name }) => name))
    .filter((name) => watched.some(({ node, sample }) => node === name && sample));
  return read.length > 0
    ? [`Reads on replicas (${read.join(', ')}) count for their primaries.`]
    : [];
}

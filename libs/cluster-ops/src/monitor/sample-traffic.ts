// Load by slot and by key. Redis 7.0 counts neither, so this listens to each primary's MONITOR.
// A node that reaches a bound early has its rates calculated over the shorter time.
import type { ClusterAdmin } from '../cluster/cluster-admin.js';
import type { Address } from '../cluster/topology.js';
import { busiestFirst, KeyTally, type KeyTraffic } from './key-tally.js';
import { MonitorLine } from './monitor-line.js';
import { NEWLINE, recordMonitor, type Recording, type SampleOptions } from './record-monitor.js';

export type { SampleOptions };

/** One MGET can name a million keys. The lines after this many keys are left out. */
const MAX_KEYS_PER_SAMPLE = 300_000;

export interface NodeSample extends Omit<Recording, 'output'> {
  /** Every key or sharded channel that was seen, the busiest first. */
  keys: KeyTraffic[];
  /** All that MONITOR sent, with or without a key. */
  commands: number;
  bytes: number;
}

export interface TrafficSample {
  /** The keys of all nodes, the busiest first. */
  keys: KeyTraffic[];
  /** Slot → commands per second. */
  slots: Map<number, number>;
  /** Node name → commands per second, for each live primary with slots. */
  nodes: Map<string, number>;
  /** The shortest time for which a node was monitored. */
  seconds: number;
}

export async function sampleTraffic(
  admin: ClusterAdmin,
  options: SampleOptions = {},
): Promise<TrafficSample> {
  const primaries = (await admin.topology()).filter(
    ({ role, failed }) => role === 'primary' && !failed,
  );
  const samples = await Promise.all(
    primaries.map((node) =>
      sampleNode(admin, node, options).catch((cause: unknown) => {
        options.signal?.throwIfAborted();
        throw new Error(`${node.name} cannot be monitored: ${(cause as Error).message}`, { cause });
      }),
    ),
  );

  const keys = samples.flatMap(({ keys }) => keys).sort(busiestFirst);
  const slots = new Map<number, number>();
  const nodes = new Map(primaries.map(({ name }) => [name, 0]));
  for (const { slot, node, perSecond } of keys) {
    slots.set(slot, (slots.get(slot) ?? 0) + perSecond);
    nodes.set(node, nodes.get(node)! + perSecond);
  }
  return { keys, slots, nodes, seconds: Math.min(...samples.map(({ seconds }) => seconds)) };
}

export async function sampleNode(
  admin: ClusterAdmin,
  node: Address & { name: string },
  options: SampleOptions & { onlyReads?: boolean },
): Promise<NodeSample> {
  const { output, ...recording } = await recordMonitor(admin, node, options);
  const line = new MonitorLine();
  const tally = new KeyTally(node.name);
  let [commands, keys, start] = [0, 0, 0];
  for (let end; (end = output.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    if (keys >= MAX_KEYS_PER_SAMPLE) {
      recording.seconds *= start / output.length;
      recording.endedBy = 'commands';
      break;
    }
    if (!line.read(output, start, end - 1)) continue;
    commands++;
    if (options.onlyReads && !line.command.isRead) continue;
    for (let nth = 0; nth < line.keys.length; nth++, keys++) tally.add(line, nth);
  }
  return { ...recording, keys: tally.take(recording.seconds), commands, bytes: output.length };
}

/**
 * MONITOR shows neither the size of a reply nor the time of a command. This estimates both for each
 * key, from the key's size and from the node's totals in INFO.
 */
import type { KeyTraffic, NodeLoad } from '@doorbuster/cluster-ops';
import { medianOf, sumOf } from '../../statistics.js';
import type { KeyLoad } from '../measurements.js';
import { hasReply, type Sizes } from './read-sizes.js';

/** What MEMORY USAGE counts besides a key's name and value, roughly. */
const OVERHEAD_BYTES = 48;
/** `+OK`, a number, or the length in front of a value. */
const SHORT_REPLY_BYTES = 6;
/** An element of a collection, in memory and, until INFO says otherwise, in a reply. */
const ELEMENT_BYTES = 64;
/** With fewer commands, the quiet period says little about the traffic of the sample. */
const MIN_COMMANDS_TO_FIT = 50;
/** These send bytes that belong to no key's reply. */
const OTHER_SENDERS = ['publish', 'spublish', 'keys', 'scan'];
/** A command that moves this many bytes is taken to need twice the time of a small one. */
const BYTES_THAT_DOUBLE_TIME = 2000;

/** `quiet` is the period without MONITOR, and `periods` are all in which commands were timed. */
export function estimateCosts(
  keys: KeyTraffic[],
  sizes: Sizes | null,
  quiet: NodeLoad | null,
  periods: NodeLoad[],
): KeyLoad[] {
  const replies = sizes && estimateReplies(keys, sizes, quiet);
  const loads = keys.map((key, index): KeyLoad => {
    const bytesPerSecond = replies && key.requestBytes + replies[index]!;
    return { ...key, size: sizes?.get(key), bytesPerSecond, cpu: null };
  });
  if (periods.length > 0) shareOutCpu(loads, periods);
  return loads;
}

function estimateReplies(keys: KeyTraffic[], sizes: Sizes, quiet: NodeLoad | null): number[] {
  const contentOf = (key: KeyTraffic, size: number): number =>
    Math.max(0, size - OVERHEAD_BYTES - key.printed.length);
  const known = [...sizes].filter(([key]) => hasReply(key));
  const typical = medianOf(known.map(([key, size]) => contentOf(key, size))) ?? 0;
  const contents = keys.map((key) => (sizes.has(key) ? contentOf(key, sizes.get(key)!) : typical));

  const repliesWith = (elementBytes: number): number[] =>
    keys.map(({ perSecond, values, collections, elements }, index) => {
      const content = contents[index]!;
      const whole = values + collections * Math.min(1, elementBytes / ELEMENT_BYTES);
      const parts = Math.min(elements * elementBytes, perSecond * content);
      return perSecond * SHORT_REPLY_BYTES + whole * content + parts;
    });
  const assumed = repliesWith(ELEMENT_BYTES);
  if (!quiet || quiet.commands < MIN_COMMANDS_TO_FIT) return assumed;

  // The size of an element is the one unknown. If the assumed size is far from what the node really
  // sent, bisect for the size that fits.
  const bytesPerCommand = (quiet.bytesOut - quiet.bytesToReplicas) / quiet.commands;
  const sent = bytesPerCommand * sumOf(keys.map((key) => key.perSecond));
  const isTooLow =
    sumOf(assumed) < sent / 2 && !OTHER_SENDERS.some((name) => name in quiet.commandsByName);
  if (!isTooLow && sumOf(assumed) < sent) return assumed;
  let [low, high] = isTooLow ? [ELEMENT_BYTES, 2 ** 24] : [1, ELEMENT_BYTES];
  while (high > 1.05 * low) {
    const middle = Math.sqrt(low * high);
    if (sumOf(repliesWith(middle)) > sent) high = middle;
    else low = middle;
  }
  return repliesWith(low);
}

/** Divides each command's time among its keys, by their calls and their bytes. */
function shareOutCpu(keys: KeyLoad[], periods: NodeLoad[]): void {
  const weightOf = ({ bytesPerSecond, perSecond }: KeyLoad): number =>
    1 + (bytesPerSecond ?? 0) / perSecond / BYTES_THAT_DOUBLE_TIME;
  const commands = new Map<string, { cpu: number; weight: number }>();
  for (const key of keys) {
    for (const [name, rate] of Object.entries(key.byCommand)) {
      const command = commands.get(name) ?? { cpu: 0, weight: 0 };
      command.cpu += rate * secondsPerCall(name, periods);
      command.weight += rate * weightOf(key);
      commands.set(name, command);
    }
  }
  for (const key of keys) {
    key.cpu = 0;
    for (const [name, rate] of Object.entries(key.byCommand)) {
      const { cpu, weight } = commands.get(name)!;
      key.cpu += (cpu * rate * weightOf(key)) / weight;
    }
  }
}

/** The lower of the periods, because Redis also counts a time in which it was not given a CPU. */
function secondsPerCall(name: string, periods: NodeLoad[]): number {
  let lowest = Infinity;
  for (const { commandsByName, microsecondsByName } of periods) {
    const calls = commandsByName[name];
    if (calls) lowest = Math.min(lowest, (microsecondsByName[name] ?? 0) / calls / 1e6);
  }
  return lowest === Infinity ? 0 : lowest;
}

/** Adds up lines of MONITOR by key. It keeps no other argument of a command. */
import { isUtf8 } from 'node:buffer';
import calculateSlot from 'cluster-key-slot';
import { unescapeWord } from './escapes.js';
import type { MonitorLine } from './monitor-line.js';
import { replyShapeOf, type ReplyShape } from './reply-shape.js';

export interface KeyName {
  /** As text. A binary key has the escapes of `printed`. */
  key: string;
  /** As MONITOR prints it. `unescapeWord` gives its bytes. */
  printed: string;
  database: number;
  slot: number;
}

/** Every figure is per second. */
export interface KeyTraffic extends KeyName, ReplyShape {
  /** The node's name. */
  node: string;
  /** A script counts as the commands in it, and a command counts once for each of its keys. */
  perSecond: number;
  /** The same by command, in lower case. */
  byCommand: Record<string, number>;
  reads: number;
  requestBytes: number;
}

const FIGURES = [
  'perSecond',
  'reads',
  'requestBytes',
  'values',
  'collections',
  'elements',
] as const;

export class KeyTally {
  private readonly keys = new Map<string, KeyTraffic>();

  constructor(private readonly node: string) {}

  /** Counts the line's nth key. `weight` is the number of commands that the line stands for. */
  add(line: MonitorLine, nth: number, weight = 1): void {
    const { database, command } = line;
    const printed = line.word(line.keys[nth]!);
    const id = idOf({ database, printed });
    let traffic = this.keys.get(id);
    if (!traffic) this.keys.set(id, (traffic = noTraffic(printed, database, this.node)));

    const { values = 0, collections = 0, elements = 0 } = replyShapeOf(line);
    traffic.perSecond += weight;
    traffic.byCommand[command.name] = (traffic.byCommand[command.name] ?? 0) + weight;
    traffic.reads += command.isRead ? weight : 0;
    traffic.requestBytes += weight * line.requestBytes(nth);
    traffic.values += weight * values;
    traffic.collections += weight * collections;
    traffic.elements += weight * elements;
  }

  /** Turns the counts into rates, the busiest first, and leaves the tally empty. */
  take(seconds: number): KeyTraffic[] {
    const keys = [...this.keys.values()];
    this.keys.clear();
    for (const traffic of keys) {
      for (const figure of FIGURES) traffic[figure] /= seconds;
      for (const name in traffic.byCommand) traffic.byCommand[name]! /= seconds;
    }
    return keys.sort(busiestFirst);
  }
}

export function nameKey(printed: string): Pick<KeyName, 'key' | 'slot'> {
  const bytes = /[^ -[\]-~]/.test(printed) ? unescapeWord(printed) : undefined;
  const key = bytes && isUtf8(bytes) ? bytes.toString() : printed;
  return { key, slot: calculateSlot(bytes ?? printed) };
}

export function noTraffic(printed: string, database: number, node: string): KeyTraffic {
  const { key, slot } = nameKey(printed);
  // prettier-ignore
  return {
    key, printed, database, slot, node, byCommand: {},
    perSecond: 0, reads: 0, requestBytes: 0, values: 0, collections: 0, elements: 0,
  };
}

/** Joins the entries of one key, such as those from a primary and from its replica. */
export function mergeTraffic(entries: KeyTraffic[]): KeyTraffic[] {
  const merged = new Map<string, KeyTraffic>();
  for (const entry of entries) {
    const sum = merged.get(idOf(entry));
    if (!sum) {
      merged.set(idOf(entry), { ...entry, byCommand: { ...entry.byCommand } });
      continue;
    }
    for (const figure of FIGURES) sum[figure] += entry[figure];
    for (const [name, rate] of Object.entries(entry.byCommand)) {
      sum.byCommand[name] = (sum.byCommand[name] ?? 0) + rate;
    }
  }
  return [...merged.values()].sort(busiestFirst);
}

export const idOf = ({ database, printed }: Pick<KeyName, 'database' | 'printed'>): string =>
  `${database} ${printed}`;

export const busiestFirst = (a: KeyTraffic, b: KeyTraffic): number => b.perSecond - a.perSecond;

/** The result of `doorbuster hotkeys URL` and `hotkeys FILE`, as `--json` prints it. */
import type { ClusterDiagnosis, HotKeyFinding } from '@doorbuster/contracts';
import type { Gap } from '../measure/gaps.js';

export interface ReportOptions {
  /** How many keys each ranking has. */
  top?: number;
  /** Shows names that look like secrets in full. */
  fullKeys?: boolean;
}

/** Shares are from 0 to 1. One that could not be measured is absent. */
export interface Figures {
  /** Of the commands. */
  share: number;
  bytesShare?: number;
  cpuShare?: number;
  perSecond: number;
  bytesPerSecond?: number;
}

export interface KeyFigures extends Figures {
  readsPerSecond: number;
  writesPerSecond: number;
}

export interface ReportedKey extends KeyFigures {
  key: string;
  /** The commands on it that were seen. */
  count: number;
  /** The most frequent first. A file's keys have none. */
  commands: string[];
  /** Only if a database other than 0 is in use. */
  database?: number;
  /** Only in a cluster. */
  slot?: number;
  node?: string;
}

export interface Alert extends Pick<HotKeyFinding, 'cause' | 'evidence' | 'remedy'> {
  /** The key or the hash tag. For `uneven-slots`, the node. */
  key: string;
  node?: string;
  /** `doorbuster lab NAME` shows the problem and measures the remedy. */
  lab: { name: string; readme: string };
  package: { name: string; readme: string };
}

export interface ReportedGap extends Omit<Gap, 'node'> {
  nodes: string[];
  /** False if no alert can have been missed because of it. */
  mayHideAlerts: boolean;
  message: string;
}

export interface HotKeyReport {
  /** The address without credentials, or the file. */
  target: string;
  /** What it turned out to be, such as `Redis 7.0.15, a cluster of 3 shards`. */
  examined: string;
  at: string;
  /** `incomplete`: there is no alert, but something that could have one was not seen. */
  verdict: 'hot' | 'clear' | 'incomplete';
  summary: string;
  /** `cpu`: without MONITOR, each `share`, count and rate of a key is derived from its CPU time. */
  sharesFrom: 'commands' | 'cpu';
  /** Commands on keys, counted once for each key. */
  count: number;
  perSecond: number;
  alerts: Alert[];
  /** The top keys by commands, by bytes and by CPU time together, the busiest first. */
  keys: ReportedKey[];
  families: ({ family: string; keys?: number } & KeyFigures)[];
  /** Only in a cluster. */
  nodes: ({ node: string } & Figures)[];
  slots: ClusterDiagnosis['serverSlots'];
  bigKeys: ClusterDiagnosis['bigKeys'];
  slowKeys: ClusterDiagnosis['slowKeys'];
  gaps: ReportedGap[];
  /** Where the figures come from, and what it cost to get them. */
  method: string[];
}

/**
 * What the control room shows, and what it can do. Anyone may see a `Snapshot`, but without the
 * admin token its addresses are replaced with aliases.
 */
import { z } from 'zod';
import type { Drop } from '../drops.js';
import { productId, text, wholeNumber } from '../fields.js';
import type { ShopHotKeys } from './hot-keys.js';
import type { LabResult } from './labs.js';

export const ROOM_PATH = '/api/room';

const cluster = z.enum(['cache', 'state']);
export type RoomCluster = z.infer<typeof cluster>;

export interface RoomNode {
  /** Such as `cache-2`. The reports of hot keys use the same name. */
  name: string;
  address: string;
  role: 'primary' | 'replica' | 'spare';
  /** The address of a replica's primary. */
  follows: string | null;
  slots: [first: number, last: number][];
  answers: boolean;
  /** It started a few seconds ago, and later than control. A crash can be too short to see otherwise. */
  hasJustRestarted: boolean;
  /** Its last write to its disk failed. A primary then refuses writes. */
  cannotSave: boolean;
  /** Slots that are half moved to or from this node. */
  openSlots: number[];
  /** Over the last second. Null until the node has answered twice. */
  load: {
    commandsPerSecond: number;
    /** Of one core, from 0 to 1. */
    cpu: number;
    evictionsPerSecond: number;
    memoryBytes: number;
    maxMemoryBytes: number;
  } | null;
}

/** Product reads over the last second, at all gateways together. Every figure is a rate. */
export interface RoomReads {
  byTier: Record<string, number>;
  /** Of the reads that were served. The last bucket has no upper end. */
  latency: { upToMs: number | null; perSecond: number }[];
  failedPerSecond: number;
}

export interface RoomSwitch {
  name: string;
  summary: string;
  group: 'read' | 'write' | 'other';
  on: boolean;
}

export interface Mark {
  at: number;
  text: string;
}

/** The steps of the guide that the shop's present state does not show. */
export interface GuideProgress {
  crowdSent: boolean;
  keyFound: boolean;
}

export interface EndedLab {
  lab: string;
  at: number;
  outcome: LabResult['verdict'] | 'stopped' | 'ended-early';
  /** Why it ended early. Only the admin gets this, because it may quote k6's output. */
  cause?: string;
}

export interface Snapshot {
  /** Control's clock, in ms since 1970. */
  at: number;
  /** A list is empty while no node of that cluster answers. */
  clusters: Record<RoomCluster, RoomNode[]>;
  reads: RoomReads | null;
  hotKeys: ShopHotKeys | null;
  queues: {
    topic: string;
    depth: number;
    pending: number;
    deadLetters: number;
    partitionsAway: number;
  }[];
  /** `url` is empty for a service that has no replica at all. */
  services: { service: string; url: string; answers: boolean }[];
  postgresAnswers: boolean;
  /** Null while checkout does not answer. */
  drops: Drop[] | null;
  dropTurnSeconds: number;
  switches: RoomSwitch[];
  /** Commands per second that each cache shard may serve. */
  cap: number | null;
  /** `endsAt` is null while k6 is starting. */
  crowd: (CrowdPlan & { endsAt: number | null }) | null;
  /** Why the last crowd ended early, if it did so by itself. */
  crowdFailure: string | null;
  guide: GuideProgress;
  lab: string | null;
  /** What the running lab is doing. */
  labProgress: string | null;
  /** The last lab, until the next lab or crowd starts. */
  endedLab: EndedLab | null;
  marks: Mark[];
}

const shareError = 'must be a number from 0 to 1';
const crowdPlan = z.strictObject({
  product: productId,
  share: z.number(shareError).min(0, shareError).max(1, shareError),
  rate: wholeNumber(10, 5000),
  seconds: wholeNumber(5, 600),
});
export type CrowdPlan = z.infer<typeof crowdPlan>;

const cap = wholeNumber(5, 1_000_000);
const slot = wholeNumber(0, 16_383);
const name = text(1, 300);
const action = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });

/** Posted to `ROOM_PATH/actions` with the admin token. */
export const roomAction = z.discriminatedUnion('type', [
  action('set-scene', { cap }),
  action('start-crowd', crowdPlan.shape),
  action('stop-crowd', {}),
  action('switch', { name, on: z.boolean() }),
  action('drop-turn', { seconds: wholeNumber(1, 3600) }),
  action('cap', { perSecond: cap.nullable() }),
  action('node', { cluster, address: name, fault: z.enum(['crash', 'freeze', 'fail-over']) }),
  action('service', { url: name, fault: z.enum(['crash', 'freeze']) }),
  action('isolate', { key: name }),
  action('move-slots', { cluster, first: slot, last: slot, to: name }),
  action('rebalance', { cluster, by: z.enum(['slots', 'load']) }),
  action('audit', {}),
  action('stop-lab', {}),
  action('reset', {}),
]);
export type RoomAction = z.infer<typeof roomAction>;

export interface ActionOutcome {
  message: string;
  /** The steps of an action that has several. */
  done?: string[];
  /** What the action could not do, each with the reason. */
  notDone?: string[];
  /** What the audit found wrong. */
  breaches?: string[];
}

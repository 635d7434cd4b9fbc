/** What control says about labs. A result describes itself, so one renderer draws every lab. */
import { z } from 'zod';

export const LABS_PATH = '/api/labs';

export interface LabDescription {
  name: string;
  summary: string;
  variants: { name: string; summary: string; byDefault: boolean }[];
  options: { name: string; summary: string; default: string }[];
}

export const MAX_TRAFFIC_BYTES = 64_000;

/** Phases in YAML, or a k6 script. */
const trafficFile = z.strictObject({
  name: z.string().max(255),
  text: z.string().max(MAX_TRAFFIC_BYTES, `must be at most ${MAX_TRAFFIC_BYTES} characters`),
});
export type TrafficFile = z.infer<typeof trafficFile>;

export const MAX_EXCERPT_REQUESTS = 10_000;

/** The busiest stretch of a log. It has no text, so it can hold no address and no user agent. */
const logExcerpt = z.strictObject({
  /** Seconds since 1970. */
  from: z.uint32(),
  seconds: z.uint32().min(1),
  requests: z.int().min(1),
  /** All its requests, or a random sample. `at` is in seconds from the start. The top rank is 0. */
  sample: z
    .array(z.strictObject({ at: z.number().min(0), rank: z.uint32() }))
    .min(1)
    .max(MAX_EXCERPT_REQUESTS),
});
export type LogExcerpt = z.infer<typeof logExcerpt>;
export type LabTraffic = TrafficFile | LogExcerpt;

/** Posted to `LABS_PATH/NAME/runs`. The options are as someone typed them. */
export const labRequest = z.strictObject({
  options: z.record(z.string().max(100), z.string().max(1000)).default({}),
  traffic: z.union([trafficFile, logExcerpt]).optional(),
  /** Holds each variant under load, until a post to `NEXT_STEP_PATH`. */
  step: z.boolean().optional(),
  /** Replies at once with 202. The lab then runs until it ends, or until the action `stop-lab`. */
  detach: z.boolean().optional(),
});
export type LabRequest = z.infer<typeof labRequest>;

export const NEXT_STEP_PATH = `${LABS_PATH}/next`;

/** The reply: one of these a line, a result or an error last. Hanging up ends the lab. */
export type LabEvent =
  | { type: 'progress'; message: string }
  | { type: 'holding'; message: string; figures: Figures }
  | { type: 'result'; result: LabResult; savedAs: string }
  | { type: 'error'; message: string };

/** One figure for each of several things, such as shards. */
export type Series = Record<string, number>;
/** Null where a variant has nothing to measure. */
export type Figure = number | Series | null;

export interface MetricStyle {
  /** A heading, shared by metrics that follow one another. */
  section: string;
  label: string;
  /** A figure in `%` is stored as a share from 0 to 1. */
  unit?: 'ms' | '%' | 'x' | '/s' | 'B' | 'B/s';
  /** Draws bars. Metrics that give the same name here share one scale. */
  bars?: string;
  /** A figure above this is shown as trouble. */
  alarmAbove?: number;
  /** Left out of the table while all is well. */
  onlyIfAlarming?: boolean;
}

export interface Check {
  claim: string;
  found: string;
  passed: boolean;
  /**
   * `count` holds on any machine, and `time` on one that is not overloaded. A failed `validity`
   * check means that the load was not the one asked for.
   */
  kind: 'count' | 'time' | 'validity';
}

/** Each list has one value for each step of time, which is null where nothing was measured. */
export interface Timeline {
  cluster: string;
  /** When each step ended. */
  seconds: number[];
  /** By shard. */
  commandsPerSecond: Record<string, (number | null)[]>;
  /** Of the requests that the gateways answered without failing. */
  meanLatencyMs: (number | null)[];
  /** Replies with 429 or 5xx. */
  failedRequests: (number | null)[];
}

export interface VariantResult {
  name: string;
  summary?: string;
  /** The medians, if there were several rounds. */
  metrics: Record<string, Figure>;
  /** Only if there were several. */
  rounds?: Record<string, Figure>[];
  /** Of the first round. Only if the lab measures one of the shop's clusters. */
  timeline?: Timeline;
}

/** All that it takes to draw a table. */
export type Figures = Pick<LabResult, 'variants' | 'styles'>;

export interface LabResult {
  lab: string;
  passed: boolean;
  variants: VariantResult[];
  verdict: 'passed' | 'failed' | 'inconclusive';
  checks: Check[];
  summary: string;
  /** How the stage was set: the load, the cap, the keys. */
  scene: Record<string, string>;
  /** What happened, in a sentence or two. */
  story: string;
  styles: Record<string, MetricStyle>;
  /** The metrics of the report's first chart, if the lab names them. */
  headline?: string[];
  options: Record<string, unknown>;
  /** The shop's live settings before the lab switched any. */
  settings: Record<string, string>;
  commit: string | null;
  startedAt: string;
  seconds: number;
}

/** Lists the saved runs, newest first. `RUNS_PATH/ID` is the whole `LabResult`. */
export const RUNS_PATH = '/api/runs';

export interface SavedRun extends Pick<LabResult, 'lab' | 'verdict' | 'startedAt'> {
  id: string;
  /** What `--save-as` called it. */
  label?: string;
}

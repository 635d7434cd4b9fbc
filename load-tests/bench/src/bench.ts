import type { Home, Options } from '@doorbuster/native-stack';
import type { Platform } from '@doorbuster/platform/admin';
import type { Queryable } from '@doorbuster/service-kit/postgres';
import type { BaselineConfig } from './baseline/shared.js';

/** The work that one side completed in one round. */
export interface Work {
  done: number;
  seconds: number;
  p99Ms: number;
}

export interface Figures {
  perSecond: number;
  perCpuSecond: number;
  cpuMicroseconds: number;
  /** The same, by the part of the shop that spent them. Other processes count as `own`. */
  cpuByPart: Record<string, number>;
  p99Ms: number;
}

/** One of the implementations that a benchmark compares. */
export interface Side {
  /** Its own processes. Redis and Postgres are counted for every side. */
  pids: readonly number[];
  run: (seconds: number) => Promise<Work>;
}

/** A shop that exists for this run alone, with default settings and a limit that is never reached. */
export interface BenchShop extends Omit<BaselineConfig, 'httpPort' | 'rpcPort' | 'trustedProxy'> {
  home: Home;
  url: string;
  platform: Platform;
  database: Queryable;
  adminToken: string;
  servicePids: number[];
  storePids: number[];
  /** The service, the cluster or `postgres`, by process id. */
  parts: ReadonlyMap<number, string>;
}

export interface BenchEnvironment {
  wrk: readonly [string, ...string[]];
  /** For scratch files. */
  folder: string;
  signal: AbortSignal;
  /** Runs when the bench ends, however it ends; last in, first out. */
  atEnd: (cleanUp: () => unknown) => void;
  /** Starts a shop, which lasts until then. */
  openShop: (options?: Options) => Promise<BenchShop>;
}

export interface BenchContext extends BenchEnvironment {
  shop: BenchShop;
}

export interface Rounds {
  rounds: number;
  seconds: number;
  /** The size of each file, for a benchmark that reads files. */
  megabytes: number;
}

export interface Bench {
  summary: string;
  against: string;
  judgedBy: 'perCpuSecond' | 'perSecond';
  target: number;
  prepare(context: BenchContext): Promise<PreparedBench>;
}

export interface PreparedBench {
  ours: Side;
  baseline: Side;
  /** This side and the next are shown for scale, and are no part of the ratio. */
  withoutStream?: Side;
  ceiling?: Side;
  /** Runs after the last round, with the medians of each side. */
  details?: (sides: Record<string, Figures>) => Promise<Detail[]>;
}

/** A figure that a benchmark reports beside its ratio. */
export interface Detail {
  name: string;
  value: number;
  /** Its target, if it has one. */
  atMost?: number;
}

/** One result row of a scenario benchmark. A `ratio` above 1 means that `ours` is better. */
export interface Finding {
  name: string;
  unit: string;
  ours: number;
  baseline: number;
  ratio: number;
  target: number;
  note?: string;
}

/** Checks one property across many paths. A `Bench` instead measures the speed of one path. */
export interface ScenarioBenchmark {
  summary: string;
  /** What `ours` and `baseline` stand for in its findings. */
  sides: [ours: string, baseline: string];
  run(environment: BenchEnvironment, rounds: Rounds): Promise<Finding[]>;
}

export interface ScenarioResult extends Pick<ScenarioBenchmark, 'sides'> {
  name: string;
  findings: Finding[];
}

/**
 * The interface of a lab. Each folder `labs/NN-name` has a `lab.ts` that default-exports a `Lab`.
 */
import type { ClusterName } from '@doorbuster/cluster-ops';
import type { Check, Figure, MetricStyle } from '@doorbuster/contracts';
import type { LabOption } from './options.js';
import type { LabContext, Overrides } from './context/context.js';

export interface Variant {
  summary: string;
  /** Runs only if `--variants` names it. */
  optional?: boolean;
}

/** The figures of the variants that ran, by name, in order. */
export type Runs<Metrics> = Readonly<Record<string, Metrics>>;

/** A lab that is ready to run its variants. */
export interface Stage<Metrics> {
  /**
   * Describes the conditions of the run, such as the load and the keys. The runner adds the cap.
   */
  scene?: Record<string, string>;
  /** Whatever it does through the context is undone before the next variant. */
  measure(variant: string): Promise<Metrics>;
}

/** A lab can run with `--traffic` if its variants differ only in their settings. */
export interface TakesTraffic {
  /** The cluster whose shards are measured and capped. */
  cluster: ClusterName;
  /** The variants that can run this way. By default, all of them. */
  variants?: string[];
  settingsOf(variant: string): Overrides;
  /** Its variants differ only in their read remedy, so the load of a log can be predicted. */
  predictable?: boolean;
}

export interface Lab<Options = Record<string, unknown>, Metrics = Record<string, Figure>> {
  summary: string;
  options: { [Name in keyof Options]: LabOption<Options[Name]> };
  variants: Record<string, Variant>;
  traffic?: TakesTraffic;
  /** The rows of the result table, in order. */
  metrics: Record<keyof Metrics, MetricStyle>;
  /** Up to four metrics for the report's first chart. By default, the first ones with `bars`. */
  headline?: (keyof Metrics & string)[];
  /** What it does through the context is undone after the last variant. */
  prepare(context: LabContext, options: Options): Stage<Metrics> | Promise<Stage<Metrics>>;
  /**
   * A pure function, so that a test can give it bad runs. It must accept any subset of variants.
   */
  judge(runs: Runs<Metrics>, options: Options): Check[];
  /** Summarises the result in a sentence or two. It is called only for a run that passed. */
  tell(runs: Runs<Metrics>, options: Options): string;
}

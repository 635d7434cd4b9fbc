/**
 * Records one variant's load and latency over time, for its report. The record starts with the
 * variant's first measurement, so it leaves out the warm-up, and ends with the last one.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterName } from '@doorbuster/cluster-ops';
import type { Timeline } from '@doorbuster/contracts';
import type { Sample } from './sample.js';
import { timelineOf } from './timeline.js';

const FIRST_STEP_MS = 500;
export const MAX_SAMPLES = 100;

type TakeSample = (cluster: ClusterName, withReplicas: boolean) => Promise<Sample>;

export class Recorder {
  private variant?: {
    ending: AbortController;
    cluster?: ClusterName;
    samples?: Promise<Sample[]>;
    lastMeasuredAtMs?: number;
  };

  constructor(
    private readonly takeSample: TakeSample,
    private readonly firstStepMs = FIRST_STEP_MS,
  ) {}

  /** For the runner. There is no timeline if `work` measured nothing, or only for a moment. */
  async during<Metrics>(
    work: () => Promise<Metrics>,
  ): Promise<{ metrics: Metrics; timeline?: Timeline }> {
    const variant: Recorder['variant'] = (this.variant = { ending: new AbortController() });
    const metrics = await work().finally(() => {
      this.variant = undefined;
      variant.ending.abort();
    });
    const { cluster, samples, lastMeasuredAtMs = Infinity } = variant;
    const measured = (await samples)?.filter(({ atMs }) => atMs <= lastMeasuredAtMs);
    return { metrics, timeline: measured && timelineOf(cluster!, measured) };
  }

  /**
   * `context.measure()` calls this. Call it yourself to start earlier, or to chart another cluster.
   * Only a variant's first call counts.
   */
  start(cluster: ClusterName, withReplicas = false): void {
    const { variant } = this;
    if (!variant || variant.samples) return;
    variant.cluster = cluster;
    variant.samples = this.sample(cluster, withReplicas, variant.ending.signal);
  }

  measurementEnded(): void {
    if (this.variant) this.variant.lastMeasuredAtMs = performance.now();
  }

  private async sample(
    cluster: ClusterName,
    withReplicas: boolean,
    signal: AbortSignal,
  ): Promise<Sample[]> {
    let samples: Sample[] = [];
    let stepMs = this.firstStepMs;
    while (!signal.aborted) {
      const nextStep = sleep(stepMs, undefined, { signal }).catch(() => undefined);
      // The counters are cumulative, so dropping every other sample loses detail but no work.
      if (samples.push(await this.takeSample(cluster, withReplicas)) > MAX_SAMPLES) {
        samples = samples.filter((_, index) => index % 2 === 0);
        stepMs *= 2;
      }
      await nextStep;
    }
    return samples;
  }
}

/**
 * A lab makes every change to the shop through this class, so that each change is undone when the
 * variant ends, when the lab throws, and when it is aborted. If the process is killed, overrides
 * and pauses expire, and k6 exits because its output pipe is closed.
 */
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { capNodes, waitFor, type ClusterName } from '@doorbuster/cluster-ops';
import type { Figures, SettingName } from '@doorbuster/contracts';
import { K6Run } from '../k6/k6-run.js';
import { Recorder } from '../timeline/recorder.js';
import { takeSample } from '../timeline/sample.js';
import type { Rig } from './rig.js';
import { Shop } from './shop.js';
import { startSpan, type Span } from './usage.js';

const OVERRIDES_TTL_MS = 5000;
const RENEW_EVERY_MS = 1000;
/** The longest that `--step` holds a variant. */
export const HOLD_SECONDS = 30 * 60;
/**
 * A lab's load ends before the queue of a capped shard reaches the services' Redis timeout. For a
 * load that continues, the wait is limited to this instead, so that the shard is slow but not
 * failing.
 */
export const BOUNDED_WAIT_MS = 400;

export interface Watcher {
  /** Aborts the run. The run throws after its changes to the shop have been undone. */
  signal: AbortSignal;
  progress(message: string): void;
  /** For `--step`. Receives a variant's figures, and returns a signal that aborts to continue. */
  hold?: (figures: Figures) => AbortSignal;
}

export type Overrides = Partial<Record<SettingName, string | number>>;

export class LabContext {
  private readonly cleanUps: (() => unknown)[] = [];
  private readonly caps = new Set<string>();
  private overrides: Overrides = {};
  private pinned: Overrides = {};
  private readonly overruled = new Set<string>();
  /** Set only while `--step` holds a variant. Steady load continues until this is aborted. */
  released?: AbortSignal;
  /**
   * How the delivered load fell short of the requested one. Any entry makes the run inconclusive.
   */
  readonly shortfalls: string[] = [];
  readonly recorder = new Recorder((cluster, withReplicas) =>
    takeSample(this.rig.admins[cluster], this.shop.gateways, withReplicas),
  );

  private constructor(
    readonly rig: Rig,
    readonly shop: Shop,
    private readonly folder: string,
    private readonly watcher: Watcher,
  ) {}

  static async open(rig: Rig, folder: string, watcher: Watcher): Promise<LabContext> {
    const gateways = (await rig.platform.replicas('gateway')).map(({ url }) => url);
    if (gateways.length === 0) throw new Error('No gateway is running');
    return new LabContext(rig, new Shop(gateways, rig.loadKey, watcher.signal), folder, watcher);
  }

  /**
   * Every method of the context stops when this is aborted. Pass it to your own long-running work.
   */
  get signal(): AbortSignal {
    return this.watcher.signal;
  }

  progress(message: string): void {
    this.signal.throwIfAborted();
    if (!this.released) this.watcher.progress(message);
  }

  /**
   * Registers a clean-up for the end of the current scope, even after an error. Last in, first out.
   */
  defer(cleanUp: () => unknown): void {
    this.cleanUps.push(cleanUp);
  }

  /**
   * Runs `work` and then its clean-ups. The lab has one scope, and each variant has a nested one.
   */
  async scope<Result>(work: () => Promise<Result>): Promise<Result> {
    this.signal.throwIfAborted();
    const outer = this.cleanUps.length;
    const failures: unknown[] = [];
    const fail = (error: unknown): void => void failures.push(error);
    const result = await work().catch(fail);
    while (this.cleanUps.length > outer) {
      await Promise.resolve().then(this.cleanUps.pop()).catch(fail);
    }
    if (failures.length > 0) throw failures[0];
    return result as Result;
  }

  /** Repeats a variant until it is released, and discards its figures. */
  async hold(released: AbortSignal, runVariant: () => Promise<unknown>): Promise<void> {
    this.released = released;
    // The release interrupts the load, so that error is ignored. A failed clean-up still throws.
    const unlessReleased = (error: unknown): void => {
      if (!released.aborted || this.signal.aborted) throw error;
    };
    try {
      while (!released.aborted) await this.scope(() => runVariant().catch(unlessReleased));
    } finally {
      this.released = undefined;
      this.shortfalls.length = 0;
    }
  }

  /** Applies the user's `--set`. Later overrides cannot change these settings. */
  async pin(values: Overrides): Promise<void> {
    this.pinned = values;
    if (Object.keys(values).length > 0) await this.override({});
  }

  describePinned(): string {
    const describe = ([name, value]: [string, unknown]): string =>
      `${name}=${String(value)}${this.overruled.has(name) ? ", in place of the lab's own value" : ''}`;
    return Object.entries(this.pinned).map(describe).join('; ');
  }

  /** Overrides settings on every replica before it returns. The stored settings do not change. */
  async override(values: Overrides): Promise<void> {
    this.signal.throwIfAborted();
    const { platform } = this.rig;
    const apply = (overrides: Overrides): Promise<void> =>
      platform.override((this.overrides = overrides), OVERRIDES_TTL_MS);
    // If a renewal fails, the next one repairs it.
    const renew = (): void => void platform.renewOverrides(OVERRIDES_TTL_MS).catch(() => undefined);
    const renewing = setInterval(renew, RENEW_EVERY_MS);
    const before = this.overrides;
    this.defer(() => {
      clearInterval(renewing);
      return apply(before);
    });
    for (const [name, value] of Object.entries(values)) {
      if ((this.pinned[name as SettingName] ?? `${value}`) !== `${value}`) this.overruled.add(name);
    }
    await apply({ ...before, ...values, ...this.pinned });
  }

  /** Limits each primary of a cluster to this many commands per second. */
  async cap(
    cluster: ClusterName,
    perSecond: number,
    longestWaitMs = this.released && BOUNDED_WAIT_MS,
  ): Promise<void> {
    this.signal.throwIfAborted();
    const admin = this.rig.admins[cluster];
    const primaries = (await admin.topology()).filter(({ role }) => role !== 'replica');
    const cap = await capNodes(admin, primaries, perSecond, longestWaitMs);
    this.rig.caps[cluster] = perSecond;
    this.defer(() => {
      delete this.rig.caps[cluster];
      return cap.stop();
    });
    this.caps.add(`${perSecond} commands/s per ${cluster} shard`);
  }

  describeCaps(): string {
    if (this.caps.size === 0) return 'none: the shards run at full speed';
    return `${[...this.caps].join('; ')}, so that a laptop can saturate it`;
  }

  /**
   * Starts a k6 script from the lab's folder, and adds SHOP_URL and LOAD_KEY to its variables. A
   * script that takes a DURATION is steady load, and keeps running while its variant is held.
   */
  k6(script: string, variables: Record<string, string | number>): K6Run {
    this.signal.throwIfAborted();
    const { k6 } = this.rig.commands;
    if (!k6) throw new Error('This lab needs k6. ./doorbuster doctor shows how to install it');
    const all = { SHOP_URL: this.shop.gateways.join(), LOAD_KEY: this.rig.loadKey, ...variables };
    const env = Object.fromEntries(Object.entries(all).map(([name, value]) => [name, `${value}`]));
    const held = 'DURATION' in env ? this.released : undefined;
    if (held) env.DURATION = `${HOLD_SECONDS}`;
    const run = new K6Run(k6, resolve(this.folder, script), env);
    run.stopOn(this.signal, held);
    this.defer(async () => {
      await run.stop();
      if (run.shortfall) this.shortfalls.push(run.shortfall);
    });
    return run;
  }

  /** Starts counting the work of a cluster and of Postgres, and charting it over time. */
  async measure(cluster: ClusterName, { withReplicas = false } = {}): Promise<Span> {
    this.signal.throwIfAborted();
    const starting = startSpan(this.rig.admins[cluster], this.rig.database, withReplicas);
    this.recorder.start(cluster, withReplicas);
    const span = await starting;
    return {
      end: () => {
        this.recorder.measurementEnded();
        return span.end();
      },
    };
  }

  async until(what: string, check: () => boolean | Promise<boolean>): Promise<void> {
    await waitFor(what, check, { signal: this.signal, timeoutMs: 30_000 });
  }

  async sleep(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.signal });
  }
}

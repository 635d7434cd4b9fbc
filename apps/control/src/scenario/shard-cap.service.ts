import { capNodes, type Cap, type ClusterNode } from '@doorbuster/cluster-ops';
import { BOUNDED_WAIT_MS } from '@doorbuster/lab-runner';
import { Log, repeat, type Repeating } from '@doorbuster/service-kit';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import { ControlRig } from '../rig/control-rig.js';
import { ChartMarksService } from './chart-marks.service.js';

/** The cap expires, so that a forgotten one does not slow the shop permanently. */
const CAP_TTL_MS = 30 * 60_000;
const RETRY_MS = 500;

/** Limits the command rate of the cache shards, as a lab does. */
@Injectable()
export class ShardCapService implements OnModuleDestroy {
  /** By node id. */
  private readonly caps = new Map<string, Cap>();
  private retries?: Repeating;
  private expiry?: NodeJS.Timeout;
  private readonly mutex = pLimit(1);

  constructor(
    private readonly rig: ControlRig,
    private readonly marks: ChartMarksService,
    private readonly log: Log,
  ) {}

  /** Null removes the cap. Returns the shards that did not answer. They are capped when they do. */
  set(perSecond: number | null): Promise<string[]> {
    return this.mutex(async () => {
      await this.remove();
      if (perSecond === null) return [];

      const uncapped = await this.capTheRest(perSecond);
      this.rig.caps.cache = perSecond;
      const job = { name: 'Capping the shards', everyMs: RETRY_MS, log: this.log };
      this.retries = repeat(job, () => this.capTheRest(perSecond));
      this.expiry = setTimeout(() => {
        this.marks.add('Cap ran out');
        void this.set(null);
      }, CAP_TTL_MS);
      return uncapped;
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.set(null);
  }

  private async remove(): Promise<void> {
    if (!this.retries) return;
    clearTimeout(this.expiry);
    await this.retries.stop();
    await Promise.all([...this.caps.values()].map((cap) => cap.stop()));
    this.caps.clear();
    this.retries = undefined;
    delete this.rig.caps.cache;
  }

  /** Caps each shard that has no cap yet, and returns the names of those that still have none. */
  private async capTheRest(perSecond: number): Promise<string[]> {
    const admin = this.rig.admins.cache;
    const shards = (await admin.topology()).filter(({ role }) => role !== 'replica');
    const isUncapped = ({ id }: ClusterNode): boolean => !this.caps.has(id);
    await Promise.allSettled(
      shards
        .filter((shard) => isUncapped(shard) && !shard.failed)
        .map(async (shard) =>
          this.caps.set(shard.id, await capNodes(admin, [shard], perSecond, BOUNDED_WAIT_MS)),
        ),
    );
    return shards.filter(isUncapped).map(({ name }) => name);
  }
}

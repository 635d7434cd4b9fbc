import { refuse, type CrowdPlan, type Snapshot } from '@doorbuster/contracts';
import { LabContext, loadLab } from '@doorbuster/lab-runner';
import { Log, RefusalException, throwIfRefused } from '@doorbuster/service-kit';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import { ControlRig } from '../rig/control-rig.js';
import { ChartMarksService } from './chart-marks.service.js';

/** A few, almost equally popular products. They are cached quickly and load the shards evenly. */
const TAIL = { products: 200, zipf: 0.3 };

/** Runs the celebrity lab's k6 workload outside the lab, one at a time, for a limited duration. */
@Injectable()
export class CrowdService implements OnModuleDestroy {
  current: Snapshot['crowd'] = null;
  failure: string | null = null;
  private run?: { stopping: AbortController; ended: Promise<void> };
  private readonly mutex = pLimit(1);

  constructor(
    private readonly rig: ControlRig,
    private readonly marks: ChartMarksService,
    private readonly log: Log,
  ) {}

  /** Replaces the running crowd, if any. Returns when k6 has been started. */
  start(plan: CrowdPlan): Promise<void> {
    return this.mutex(async () => {
      const stopping = new AbortController();
      const { folder } = throwIfRefused(await loadLab('01-celebrity'));
      const watcher = { signal: stopping.signal, progress: () => undefined };
      const context = await LabContext.open(this.rig, folder, watcher);
      if (!(await context.shop.hasProduct(plan.product))) {
        throw new RefusalException(refuse('not-found', `There is no product ${plan.product}`));
      }
      const hasTail = await context.shop.hasProduct(TAIL.products);
      const products = hasTail ? TAIL.products : await context.shop.countProducts();

      await this.end();
      this.current = { ...plan, endsAt: null };
      const ended = context
        .scope(() => this.send(context, plan, products))
        .catch((error: unknown) => {
          if (stopping.signal.aborted) return;
          this.log.warn('The crowd ended early', error);
          // k6's own output goes only to the log, because clients without a token can read this
          // text.
          this.failure =
            'k6 failed. ./doorbuster doctor checks it, and the log of control has the cause';
        })
        .finally(() => (this.current = null));
      this.run = { stopping, ended };
    });
  }

  stop(): Promise<void> {
    return this.mutex(() => this.end());
  }

  onModuleDestroy(): Promise<void> {
    return this.stop();
  }

  private async end(): Promise<void> {
    this.run?.stopping.abort();
    await this.run?.ended;
    this.failure = null;
  }

  private async send(context: LabContext, plan: CrowdPlan, products: number): Promise<void> {
    const k6 = context.k6('workload.k6.ts', {
      CELEBRITY: plan.product,
      SHARE: plan.share,
      RATE: plan.rate,
      DURATION: plan.seconds,
      PRODUCTS: products,
      ZIPF: TAIL.zipf,
    });
    await k6.reached('measuring');
    this.current = { ...plan, endsAt: Date.now() + plan.seconds * 1000 };
    await k6.finished;
    this.marks.add('Crowd left');
  }
}

import { refuse, type Drop } from '@doorbuster/contracts';
import { DropsClient } from '@doorbuster/platform';
import { BackgroundJobs, Batcher, Deadline, RefusalException } from '@doorbuster/service-kit';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { BehaviorSubject, filter, map, type Observable } from 'rxjs';
import { DROPS_EVERY_MS } from '../keys.js';

const READ_TIMEOUT_MS = 1000;

/** This gateway's copy of all drops. A crowd reads the copy, so it costs checkout nothing. */
@Injectable()
export class DropsService implements OnApplicationBootstrap {
  private readonly byProduct = new BehaviorSubject<ReadonlyMap<number, Drop> | null>(null);
  private readonly reads = new Batcher<void, Drop[]>({
    name: 'read drops',
    maxWeight: 1000,
    run: async (callers) => {
      const read = await this.checkout.list(null, new Deadline(READ_TIMEOUT_MS));
      const drops = read.map((drop) => withNewestFigures(drop, this.lastKnown(drop.productId)));
      this.byProduct.next(new Map(drops.map((drop) => [drop.productId, drop])));
      return callers.map(() => drops);
    },
  });

  constructor(
    private readonly checkout: DropsClient,
    private readonly jobs: BackgroundJobs,
  ) {}

  onApplicationBootstrap(): void {
    this.jobs.start('Reading the drops', DROPS_EVERY_MS, () => this.refresh());
  }

  /** Read after this call began. Concurrent callers share a call. */
  refresh(): Promise<Drop[]> {
    return this.reads.add();
  }

  lastKnown(productId: number): Drop | undefined {
    return this.byProduct.value?.get(productId);
  }

  /** Throws 404. A drop that is not in the copy may be new, so checkout is asked first. */
  async find(productId: number, deadline: Deadline, { fresh = false } = {}): Promise<Drop> {
    if (fresh || !this.lastKnown(productId))
      await deadline.withTimeout('Reading the drops', this.refresh());
    const drop = this.lastKnown(productId);
    if (drop) return drop;
    throw new RefusalException(refuse('not-found', `Product ${productId} has no drop`));
  }

  /** Emits after each read, from the first one that has succeeded. */
  watch(productId: number): Observable<Drop | undefined> {
    return this.byProduct.pipe(
      filter((drops) => drops !== null),
      map((drops) => drops.get(productId)),
    );
  }
}

/** Each checkout replica reports the line as its own last round saw it. A new one has seen nothing. */
function withNewestFigures(drop: Drop, known: Drop | undefined): Drop {
  if (known?.id !== drop.id || drop.countedAtMs! >= known.countedAtMs!) return drop;
  const { waiting, holding, admitted, epoch, countedAtMs } = known;
  const isSoldOut = drop.state === 'sold-out';
  return { ...drop, waiting, holding: isSoldOut ? 0 : holding, admitted, epoch, countedAtMs };
}

/**
 * The public topics of event streams. Each has one source per gateway, which starts with its first
 * listener and ends with its last. So a product with 10,000 listeners costs the other services as
 * much as a product with one, and each event is encoded once.
 */
import type { ProductFigures } from '@doorbuster/contracts';
import { NotificationClient, RankingClient } from '@doorbuster/platform';
import { Batcher, Deadline, Log } from '@doorbuster/service-kit';
import { Injectable, type MessageEvent } from '@nestjs/common';
import * as rx from 'rxjs';
import { DropsService } from '../drops/drops.service.js';
import { BOARDS_EVERY_MS, FIGURES_EVERY_MS } from '../keys.js';
import { BoardsService } from '../rankings/boards.service.js';

export interface TopicUpdate {
  changes: MessageEvent[];
  /** The newest event of each type. */
  current: MessageEvent[];
}

/** A new listener first gets the latest update. */
export type Topic = rx.Observable<TopicUpdate>;

@Injectable()
export class Topics {
  private readonly active = new Map<string, Topic>();
  /** Products share calls. This is also a bulkhead: streams have one call to ranking in flight. */
  private readonly figureReads = new Batcher<number, ProductFigures | null>({
    name: 'read figures',
    maxWeight: 500,
    lingerMs: 30,
    run: (ids) => this.ranking.figures(ids, new Deadline(FIGURES_EVERY_MS)),
  });

  constructor(
    private readonly notification: NotificationClient,
    private readonly ranking: RankingClient,
    private readonly boardsService: BoardsService,
    private readonly drops: DropsService,
    private readonly log: Log,
  ) {}

  /** Price and stock. It fails for an unknown product, and when notification stops. */
  product(id: number, deadline: Deadline): Topic {
    return this.shared(`product ${id}`, () =>
      this.notification
        .product(id, deadline)
        .pipe(rx.map((all) => all.map(({ event, data }) => ({ type: event, data: encode(data) })))),
    );
  }

  figures(productId: number): Topic {
    return this.shared(`figures ${productId}`, () =>
      this.poll('figures', FIGURES_EVERY_MS, async () => {
        const figures = await this.figureReads.add(productId);
        return figures && encode({ productId, ...figures });
      }),
    );
  }

  /** The one figure that a waiting page follows. */
  drop(productId: number): Topic {
    return this.shared(`drop ${productId}`, () =>
      this.drops.watch(productId).pipe(
        rx.map((drop) =>
          encode(drop ? { ...drop, countedAtMs: undefined } : { productId, state: 'none' }),
        ),
        rx.distinctUntilChanged(),
        rx.map((data) => [{ type: 'drop', data }]),
      ),
    );
  }

  boards(): Topic {
    return this.shared('boards', () =>
      this.poll('boards', BOARDS_EVERY_MS, async () =>
        this.boardsService.read(new Deadline(BOARDS_EVERY_MS)),
      ),
    );
  }

  private shared(name: string, createSource: () => rx.Observable<MessageEvent[]>): Topic {
    let topic = this.active.get(name);
    if (topic) return topic;
    topic = createSource().pipe(
      rx.scan(applyChanges, { changes: [], current: [] }),
      rx.finalize(() => this.active.delete(name)),
      rx.shareReplay({ bufferSize: 1, refCount: true }),
    );
    this.active.set(name, topic);
    return topic;
  }

  /** Emits a value if it differs from the last one. A failed read is skipped. */
  private poll(
    type: string,
    everyMs: number,
    read: () => Promise<string | null>,
  ): rx.Observable<MessageEvent[]> {
    const warn = (error: unknown): void => this.log.warn(`The ${type} could not be read`, error);
    return rx.interval(everyMs).pipe(
      rx.startWith(0),
      rx.exhaustMap(() => read().catch(warn)),
      rx.filter((data) => typeof data === 'string'),
      rx.distinctUntilChanged(),
      rx.map((data) => [{ type, data }]),
    );
  }
}

const encode = (data: object): string => JSON.stringify(data);

function applyChanges({ current }: TopicUpdate, changes: MessageEvent[]): TopicUpdate {
  const unchanged = current.filter((old) => !changes.some(({ type }) => type === old.type));
  return { changes, current: [...unchanged, ...changes] };
}

import type { Drop } from '@doorbuster/contracts';
import type { RoomProgress } from '@doorbuster/nest-redis';
import { Batcher, Database, defineStatement } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { dropRoom } from '../keys.js';

type Figures = RoomProgress & { countedAtMs: number };
type DropRow = Omit<Drop, keyof Figures | 'opensAt'> & { opensAt: Date };

const listDrops = defineStatement<DropRow>(
  'list-drops',
  `SELECT id, product_id AS "productId", opens_at AS "opensAt",
          per_account_limit AS "perAccountLimit", admit_per_second AS "admitPerSecond",
          CASE WHEN opens_at > now() THEN 'scheduled' WHEN available > 0 THEN 'open'
               ELSE 'sold-out' END AS state,
          available
   FROM drops, LATERAL (SELECT available FROM stock WHERE product_id = drops.product_id LIMIT 1) AS stock
   ORDER BY opens_at, id`,
);

const NO_PROGRESS: Figures = { waiting: 0, holding: 0, admitted: 0, epoch: 0, countedAtMs: 0 };

/** All drops. Rules and stock come from Postgres, and the line's figures from its last round. */
@Injectable()
export class DropDirectory {
  private byProduct = new Map<number, Drop>();
  private readonly progressByRoom = new Map<string, Figures>();
  private readonly reads = new Batcher<void, Drop[]>({
    name: 'read drops',
    maxWeight: 1000,
    run: async (callers) => {
      const drops = await this.load();
      return callers.map(() => drops);
    },
  });

  constructor(private readonly database: Database) {}

  /** Read after this call began. Concurrent callers share a query. */
  read(): Promise<Drop[]> {
    return this.reads.add();
  }

  /** As of the last read. Admission rounds read four times per second. */
  lastKnown(productId: number): Drop | undefined {
    return this.byProduct.get(productId);
  }

  setProgress(room: string, progress: RoomProgress): void {
    this.progressByRoom.set(room, { ...progress, countedAtMs: Date.now() });
  }

  private async load(): Promise<Drop[]> {
    const drops = (await listDrops(this.database)).map((row) => ({
      ...row,
      opensAt: row.opensAt.toISOString(),
      ...(this.progressByRoom.get(dropRoom(row.id)) ?? NO_PROGRESS),
      ...(row.state === 'sold-out' && { holding: 0 }),
    }));
    this.byProduct = new Map(drops.map((drop) => [drop.productId, drop]));
    const rooms = new Set(drops.map(({ id }) => dropRoom(id)));
    for (const room of this.progressByRoom.keys())
      if (!rooms.has(room)) this.progressByRoom.delete(room);
    return drops;
  }
}

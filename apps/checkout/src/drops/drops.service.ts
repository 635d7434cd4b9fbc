import {
  isRefusal,
  MAX_DROPS,
  refuse,
  type Drop,
  type DropRules,
  type Refusal,
} from '@doorbuster/contracts';
import { WaitingRooms } from '@doorbuster/nest-redis';
import { Database, defineStatement, Log, type Deadline } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { InventoryService } from '../inventory/inventory.service.js';
import { dropRoom } from '../keys.js';
import { DropDirectory } from './drop-directory.js';

const setDrop = defineStatement(
  'set-drop',
  `INSERT INTO drops (product_id, opens_at, per_account_limit, admit_per_second)
   SELECT $1, $2, $3, $4 WHERE (SELECT count(*) FROM drops WHERE product_id <> $1) < ${MAX_DROPS}
   ON CONFLICT (product_id) DO UPDATE
   SET opens_at = $2, per_account_limit = $3, admit_per_second = $4,
       rules_set_at = CASE WHEN (drops.opens_at, drops.per_account_limit) = ($2, $3)
                           THEN drops.rules_set_at ELSE excluded.rules_set_at END
   RETURNING id`,
);

const deleteDrop = defineStatement<{ id: number }>(
  'delete-drop',
  'DELETE FROM drops WHERE product_id = $1 RETURNING id',
);

// Otherwise the accounts that already wait would stand behind all who join before the new opening.
const deleteIfPostponed = defineStatement(
  'delete-postponed-drop',
  'DELETE FROM drops WHERE product_id = $1 AND opens_at <= now() AND $2 > now()',
);

const TOO_MANY = refuse('conflict', `There can be ${MAX_DROPS} drops at once. Delete an old one`);
const JUST_DELETED = refuse('conflict', 'Another request has just deleted this drop');

/** Sets drops up and deletes them. A change keeps the line, unless it postpones an open drop. */
@Injectable()
export class DropsService {
  constructor(
    private readonly database: Database,
    private readonly directory: DropDirectory,
    private readonly inventory: InventoryService,
    private readonly rooms: WaitingRooms,
    private readonly log: Log,
  ) {}

  async set(productId: number, rules: DropRules, deadline: Deadline): Promise<Drop | Refusal> {
    const { opensAt, perAccountLimit, admitPerSecond } = rules;
    const opening = new Date(opensAt);
    const stored = await this.inventory.withLockedStock(productId, deadline, async (tx) => {
      await deleteIfPostponed(tx, productId, opening);
      return { result: await setDrop(tx, productId, opening, perAccountLimit, admitPerSecond) };
    });
    if (isRefusal(stored)) return stored;
    if (stored.length === 0) return TOO_MANY;
    const drops = await this.directory.read();
    return drops.find((drop) => drop.productId === productId) ?? JUST_DELETED;
  }

  async remove(productId: number): Promise<void> {
    const [deleted] = await deleteDrop(this.database, productId);
    if (!deleted) return;
    await this.rooms
      .clear(dropRoom(deleted.id))
      .catch((error: unknown) => this.log.warn("A drop's line stays until it expires", error));
  }
}

import type { Line, Refusal } from '@doorbuster/contracts';
import { WaitingRooms } from '@doorbuster/nest-redis';
import { LiveSettings } from '@doorbuster/platform';
import { Log } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { dropRoom } from '../keys.js';
import { DropDirectory } from './drop-directory.js';
import type { AdmissionByDrop, DropPurchase } from './drop-checks.js';

/** After an order for less than the limit, the rest is kept for the shopper this much longer. */
const SECOND_ORDER_WITHIN_MS = 5000;

/** What an order needs from the waiting rooms. An order without a drop sends no command. */
@Injectable()
export class Admissions {
  constructor(
    private readonly directory: DropDirectory,
    private readonly rooms: WaitingRooms,
    private readonly settings: LiveSettings,
    private readonly log: Log,
  ) {}

  /** Redis is asked before the transaction, so that no stock row is locked while it answers. */
  async check(accountId: number, lines: readonly Line[]): Promise<AdmissionByDrop> {
    const admissions = new Map<number, boolean>();
    const isRequired = this.settings.current.waitingRoom === 'on';
    for (const { productId } of lines) {
      const id = this.directory.lastKnown(productId)?.id;
      if (id === undefined) continue;
      admissions.set(id, !isRequired || (await this.rooms.isAdmitted(dropRoom(id), accountId)));
    }
    return admissions;
  }

  /** An account that has its whole limit already needs no stock kept for it. */
  makeRoomAfterRefusal(accountId: number, { refused, extra }: Refusal): void {
    if (refused !== 'limit-reached' || extra!.unitsLeft !== 0) return;
    const dropId = this.directory.lastKnown(extra!.productId as number)?.id;
    if (dropId !== undefined) this.makeRoom(accountId, [{ dropId, unitsLeft: 0 }]);
  }

  /**
   * Makes room for the next shopper. If this fails, the turn just runs to its end. A shopper who has
   * bought the whole limit stays admitted, and can try again if the payment is declined.
   */
  makeRoom(accountId: number, purchases: readonly DropPurchase[]): void {
    for (const { dropId, unitsLeft } of purchases) {
      const room = dropRoom(dropId);
      const done =
        unitsLeft > 0
          ? this.rooms.endTurn(room, accountId, SECOND_ORDER_WITHIN_MS)
          : this.rooms.release(room, accountId);
      done.catch((error: unknown) => this.log.warn('An admission was not released', error));
    }
  }
}

import type { Drop } from '@doorbuster/contracts';
import type { RoomProgress, RoomWithRules, WaitingRoomModuleOptions } from '@doorbuster/nest-redis';
import { LiveSettings } from '@doorbuster/platform';
import { Injectable } from '@nestjs/common';
import { dropRoom } from '../keys.js';
import { Backlog } from '../orders/backlog.js';
import { DropDirectory } from './drop-directory.js';

/** Tells `WaitingRoomModule` which rooms to admit from, and how many shoppers each can take. */
@Injectable()
export class DropRooms implements WaitingRoomModuleOptions {
  constructor(
    private readonly directory: DropDirectory,
    private readonly backlog: Backlog,
    private readonly settings: LiveSettings,
  ) {}

  readonly rooms = async (): Promise<RoomWithRules[]> =>
    (await this.directory.read())
      .filter(({ state }) => state !== 'sold-out')
      .map((drop) => ({
        name: dropRoom(drop.id),
        opensAt: new Date(drop.opensAt),
        perSecond: drop.admitPerSecond,
        turnMs: this.settings.current.dropTurnSeconds * 1000,
        capacity: () => this.capacityOf(drop.id),
      }));

  readonly onProgress = (room: string, progress: RoomProgress): void =>
    this.directory.setProgress(room, progress);

  private async capacityOf(dropId: number): Promise<number> {
    if (this.backlog.isFull) return 0;
    const drop = (await this.directory.read()).find(({ id }) => id === dropId);
    return drop?.state === 'open' ? shoppersServedBy(drop) : 0;
  }
}

/** Each admitted shopper can get the whole limit. The last one gets what is left. */
function shoppersServedBy({ available, perAccountLimit }: Drop): number {
  return Math.max(1, Math.floor(available / perAccountLimit));
}

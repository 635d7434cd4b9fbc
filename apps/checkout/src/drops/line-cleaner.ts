import { WaitingRooms } from '@doorbuster/nest-redis';
import { LiveSettings } from '@doorbuster/platform';
import { BackgroundJobs } from '@doorbuster/service-kit';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { dropRoom } from '../keys.js';
import { DropDirectory } from './drop-directory.js';

const CHECK_EVERY_MS = 1000;

/**
 * Frees the line of a drop that has been sold out for the length of one turn. Until then, a declined
 * order's units go to the next in line. Later, those people have left, and each of them would keep a
 * new stock waiting for a whole turn.
 */
@Injectable()
export class LineCleaner implements OnApplicationBootstrap {
  /** By the drop's id. It is Infinity once the line has been freed. */
  private soldOutSince = new Map<number, number>();

  constructor(
    private readonly directory: DropDirectory,
    private readonly rooms: WaitingRooms,
    private readonly settings: LiveSettings,
    private readonly jobs: BackgroundJobs,
  ) {}

  onApplicationBootstrap(): void {
    this.jobs.start('Freeing the lines of sold-out drops', CHECK_EVERY_MS, () => this.clean());
  }

  private async clean(): Promise<void> {
    const soldOut = (await this.directory.read()).filter(({ state }) => state === 'sold-out');
    const now = performance.now();
    this.soldOutSince = new Map(soldOut.map(({ id }) => [id, this.soldOutSince.get(id) ?? now]));
    for (const [id, since] of this.soldOutSince) {
      if (now - since < this.settings.current.dropTurnSeconds * 1000) continue;
      await this.rooms.clear(dropRoom(id));
      this.soldOutSince.set(id, Infinity);
    }
  }
}

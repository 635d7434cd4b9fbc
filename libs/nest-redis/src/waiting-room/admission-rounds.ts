import { setTimeout as sleep } from 'node:timers/promises';
import { requireValidRoom, WaitingRooms } from '@doorbuster/redis-patterns';
import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { RedisConnection } from '../connection/redis-connection.js';
import {
  WAITING_ROOM_OPTIONS,
  type RoomWithRules,
  type WaitingRoomModuleOptions,
} from './waiting-room-options.js';

const ROUND_EVERY_MS = 250;
/** A room that is empty, or has not opened, takes part in only one of this many rounds. */
const QUIET_ROOM_EVERY = 4;

/** Admits from the module's rooms for as long as the app runs. */
@Injectable()
export class AdmissionRounds implements OnApplicationBootstrap, OnModuleDestroy {
  /** Undefined until the list of rooms has been read once. */
  rooms?: ReadonlyMap<string, RoomWithRules>;
  /** The rooms in which somebody waited at their last round. */
  private readonly occupied = new Set<string>();
  private readonly stopping = new AbortController();
  private rounds?: Promise<void>;

  constructor(
    private readonly waitingRooms: WaitingRooms,
    private readonly redis: RedisConnection,
    @Inject(WAITING_ROOM_OPTIONS) private readonly options: WaitingRoomModuleOptions,
  ) {
    if (Array.isArray(options.rooms)) options.rooms.forEach(requireValidRoom);
  }

  onApplicationBootstrap(): void {
    if (this.options.rooms) this.rounds = this.repeatRounds();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.rounds;
  }

  private async repeatRounds(): Promise<void> {
    const { signal } = this.stopping;
    for (let round = 0; !signal.aborted; round++) {
      await this.runRound(round % QUIET_ROOM_EVERY === 0).catch(this.report);
      await sleep(ROUND_EVERY_MS, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }

  private async runRound(withQuietRooms: boolean): Promise<void> {
    const { rooms = [] } = this.options;
    const listed = typeof rooms === 'function' ? await rooms() : rooms;
    const known = this.rooms;
    this.rooms = new Map(listed.map((room) => [room.name, room]));
    for (const name of this.occupied) if (!this.rooms.has(name)) this.occupied.delete(name);

    const isDue = ({ name, opensAt }: RoomWithRules): boolean =>
      withQuietRooms || !known?.has(name) || (this.occupied.has(name) && opensAt <= new Date());
    await Promise.all(listed.filter(isDue).map((room) => this.admitFrom(room).catch(this.report)));
  }

  private async admitFrom(room: RoomWithRules): Promise<void> {
    const progress = await this.waitingRooms.admit(room);
    if (progress.waiting > 0) this.occupied.add(room.name);
    else this.occupied.delete(room.name);
    this.options.onProgress?.(room.name, progress);
  }

  private readonly report = (error: unknown): void =>
    this.redis.reportError('A round of admissions failed', error);
}

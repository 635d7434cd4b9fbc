/**
 * A virtual waiting room. When far more people want something than there is, the fastest script gets
 * it, and the rest overload the service. Here people take a place in a line, and are admitted a few
 * at a time. Those who join before the opening are shuffled, and later ones queue in order.
 *
 * Keys: see room-keys.ts.
 * Guarantee: a member has one place. Before the opening, coming earlier or asking more often gives
 * no better one.
 * Not guaranteed: that a place survives the loss of Redis's data, or that one person has only one
 * member id. Let the database enforce any limit on what a member may buy.
 * When Redis is unavailable: the members on that node get a rejection, and nobody is admitted.
 */
import { randomInt } from 'node:crypto';
import { failFast } from '../client/fail-fast.js';
import type { RedisClient } from '../client/redis-client.js';
import { keyPart } from '../key-part.js';
import { requirePositive } from '../require-positive.js';
import { defineScript } from '../script.js';
import { admitNext } from './admit-next.js';
import { Positions } from './positions.js';
import { partitionOf, PARTITIONS, RoomKeys, type PartitionKeys } from './room-keys.js';
import {
  opensAtMsOf,
  type AdmissionRules,
  type Member,
  type Place,
  type Room,
  type RoomProgress,
} from './room.js';

type StoredPlace = [where: 'line' | 'turn', score: string, nowMs: number];

const join = defineScript<StoredPlace | null>('waiting-room/join');
const look = defineScript<StoredPlace | null>('waiting-room/look');
const shorten = defineScript<null>('waiting-room/shorten');

const LOTS = 2 ** 48 - 1;

export interface WaitingRoomOptions {
  /** About this many members can wait in one room. Default: 1,000,000. */
  maxWaiting?: number;
  /** Nobody joins on a node that uses more than this share of its `maxmemory`. Default: 0.8. */
  maxMemoryShare?: number;
  /** An open room's keys expire about this long after its last use. Default: 10 minutes. */
  keepMs?: number;
  /** Starts each key. Default: `room:`. */
  prefix?: string;
}

export class WaitingRooms {
  private readonly redis: RedisClient;
  private readonly keys: RoomKeys;
  private readonly positions: Positions;
  private readonly keepMs: number;
  private readonly limits: [perPartition: number, memoryShare: number];

  constructor(redis: RedisClient, options: WaitingRoomOptions = {}) {
    const { maxWaiting = 1_000_000, maxMemoryShare = 0.8, keepMs = 600_000 } = options;
    requirePositive({ maxWaiting, keepMs });
    if (!(maxMemoryShare > 0 && maxMemoryShare <= 1))
      throw new RangeError(`maxMemoryShare must be above 0 and at most 1, not ${maxMemoryShare}`);
    this.redis = failFast(redis);
    this.keys = new RoomKeys(options.prefix ?? 'room:');
    this.positions = new Positions(this.redis, this.keys);
    this.keepMs = keepMs;
    this.limits = [Math.ceil(maxWaiting / PARTITIONS), maxMemoryShare];
  }

  /** A member keeps its place or its turn. After an expired turn, it joins at the back. */
  async join(room: Room, member: Member): Promise<Place | { state: 'full' }> {
    const [keys, id] = this.locate(room.name, member);
    const args = [id, randomInt(LOTS), opensAtMsOf(room), this.keepMs, ...this.limits];
    const stored = await join(this.redis, keys, args);
    return stored ? this.describe(room, id, stored) : { state: 'full' };
  }

  /** Resolves to null if the member has not joined. */
  async look(room: Room, member: Member): Promise<Place | null> {
    const [keys, id] = this.locate(room.name, member);
    const stored = await look(this.redis, keys, [id]);
    return stored && this.describe(room, id, stored);
  }

  async isAdmitted(name: string, member: Member): Promise<boolean> {
    const [keys, id] = this.locate(name, member);
    const stored = await look(this.redis, keys, [id]);
    return stored?.[0] === 'turn' && Number(stored[1]) > stored[2];
  }

  /** Admits the next members. Call it a few times per second, in one process or in many. */
  admit(room: Room & AdmissionRules): Promise<RoomProgress> {
    return admitNext({ redis: this.redis, keys: this.keys, keepMs: this.keepMs }, room);
  }

  /** The member no longer counts against the capacity. It stays admitted until its turn ends. */
  async release(name: string, member: Member): Promise<void> {
    const [[, , holds], id] = this.locate(name, member);
    await this.redis.zrem(holds, id);
  }

  /** Ends the member's turn now, or within `inMs`. */
  async endTurn(name: string, member: Member, inMs = 0): Promise<void> {
    const [keys, id] = this.locate(name, member);
    await shorten(this.redis, keys, [id, inMs]);
  }

  /** Frees the room's memory now. Every place and turn is lost. */
  async clear(name: string): Promise<void> {
    await Promise.all(this.keys.ofAllPartitions(name).map((keys) => this.redis.unlink(keys)));
  }

  private locate(name: string, member: Member): [keys: PartitionKeys, id: string] {
    const id = keyPart('A member', Number.isFinite(member) ? String(member) : (member as string));
    return [this.keys.ofPartition(name, partitionOf(id)), id];
  }

  private async describe(
    room: Room,
    id: string,
    [where, score, nowMs]: StoredPlace,
  ): Promise<Place> {
    if (where === 'turn') {
      const expiresInMs = Number(score) - nowMs;
      return expiresInMs > 0 ? { state: 'admitted', expiresInMs } : { state: 'expired' };
    }
    const opensInMs = opensAtMsOf(room) - nowMs;
    if (opensInMs > 0) return { state: 'waiting', opensInMs };
    // The member has its place even if another partition cannot be counted now.
    const counting = this.positions.find(room.name, { score, partition: partitionOf(id) });
    return { state: 'waiting', ...(await counting.catch(() => ({}))) };
  }
}

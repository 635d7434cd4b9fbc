import type { RedisClient } from '../client/redis-client.js';
import { defineScript } from '../script.js';
import type { RoomKeys } from './room-keys.js';

const countAhead = defineScript<[admitted: number, ahead: number[]]>('waiting-room/count-ahead');

/** Redis runs no other command while it counts. */
const MAX_BATCH = 500;

interface Entry {
  score: string;
  partition: number;
}

interface Batch {
  entries: Entry[];
  replies: Promise<[admitted: number, ahead: number[]][]>;
}

/** A position needs a count from every partition. Members that ask together share those commands. */
export class Positions {
  /** The batches that still take entries, by room. */
  private readonly batches = new Map<string, Batch>();

  constructor(
    private readonly redis: RedisClient,
    private readonly keys: RoomKeys,
  ) {}

  async find(room: string, entry: Entry): Promise<{ position: number; ticket: number }> {
    const batch = this.batches.get(room) ?? this.startBatch(room);
    const index = batch.entries.push(entry) - 1;
    if (batch.entries.length === MAX_BATCH) this.batches.delete(room);

    let [position, ticket] = [0, 0];
    for (const [admitted, ahead] of await batch.replies) {
      position += ahead[index]!;
      ticket += ahead[index]! + admitted;
    }
    return { position: Math.max(position, 1), ticket };
  }

  private startBatch(room: string): Batch {
    const entries: Entry[] = [];
    const replies = new Promise(setImmediate).then(() => {
      this.batches.delete(room);
      const partitions = this.keys.ofAllPartitions(room);
      return Promise.all(
        partitions.map((keys, partition) =>
          countAhead(this.redis, keys, boundsIn(partition, entries)),
        ),
      );
    });
    this.batches.set(room, { entries, replies });
    return { entries, replies };
  }
}

/**
 * A member's own partition counts the member too. It may have been admitted since it was seen in
 * line, and adding 1 for it would then give a ticket that `admitted` never reaches.
 */
const boundsIn = (partition: number, entries: Entry[]): string[] =>
  entries.map((entry) => (entry.partition === partition ? entry.score : `(${entry.score}`));

import type { RedisClient } from '../client/redis-client.js';
import { defineScript } from '../script.js';
import type { RoomKeys } from './room-keys.js';

const countAhead = defineScript<[admitted: number, ahead: number[]]>('waiting-room/count-ahead');

/** Redis runs no other command while it counts. */
const MAX_BATCH = 500;

interface Batch {
  scores: string[];
  replies: Promise<[admitted: number, ahead: number[]][]>;
}

/** A position needs a count from every partition. Members that ask together share those commands. */
export class Positions {
  /** The batches that still take scores, by room. */
  private readonly batches = new Map<string, Batch>();

  constructor(
    private readonly redis: RedisClient,
    private readonly keys: RoomKeys,
  ) {}

  async find(room: string, score: string): Promise<{ position: number; ticket: number }> {
    const batch = this.batches.get(room) ?? this.startBatch(room);
    const index = batch.scores.push(score) - 1;
    if (batch.scores.length === MAX_BATCH) this.batches.delete(room);

    let [position, ticket] = [1, 1];
    for (const [admitted, ahead] of await batch.replies) {
      position += ahead[index]!;
      ticket += ahead[index]! + admitted;
    }
    return { position, ticket };
  }

  private startBatch(room: string): Batch {
    const scores: string[] = [];
    const replies = new Promise(setImmediate).then(() => {
      this.batches.delete(room);
      const partitions = this.keys.ofAllPartitions(room);
      return Promise.all(partitions.map((keys) => countAhead(this.redis, keys, scores)));
    });
    this.batches.set(room, { scores, replies });
    return { scores, replies };
  }
}

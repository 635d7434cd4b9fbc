/**
 * One round of admissions. Any number of processes may run it at once, without a lock. They all
 * choose from the front of the line, and a member that is chosen twice is admitted once.
 */
import type { RedisClient } from '../client/redis-client.js';
import { groupBy } from '../group-by.js';
import { defineScript } from '../script.js';
import { partitionOf, type RoomKeys } from './room-keys.js';
import {
  opensAtMsOf,
  requireValidRoom,
  type AdmissionRules,
  type Room,
  type RoomProgress,
} from './room.js';

type Head = [waiting: number, holding: number, admitted: number, createdAt: number, line: string[]];

const takeAllowance = defineScript<number>('waiting-room/take-allowance');
const readHead = defineScript<Head>('waiting-room/read-head');
const admit = defineScript<number>('waiting-room/admit');

const DEFAULT_TURN_MS = 60_000;
/** It bounds the size of a command. */
const MAX_PER_ROUND = 5000;

export async function admitNext(
  { redis, keys, keepMs }: { redis: RedisClient; keys: RoomKeys; keepMs: number },
  room: Room & AdmissionRules,
): Promise<RoomProgress> {
  const { name, perSecond, turnMs = DEFAULT_TURN_MS } = room;
  requireValidRoom(room);
  const opensAtMs = opensAtMsOf(room);
  const tokens = await takeAllowance(redis, [keys.pace(name)], [perSecond, opensAtMs]);
  const allowance = Math.min(tokens, MAX_PER_ROUND);

  // If a partition is unavailable, the round fails. Admitting from the others would be unfair.
  const heads = await Promise.all(
    keys
      .ofAllPartitions(name)
      .map((partition) => readHead(redis, partition, [allowance, opensAtMs, keepMs + turnMs])),
  );
  const total = (index: 0 | 1 | 2 | 3): number => sum(heads.map((head) => head[index]));
  const progress = { waiting: total(0), holding: total(1), admitted: total(2), epoch: total(3) };
  if (allowance === 0 || progress.waiting === 0) return progress;

  // Ask for the capacity after counting the holds. The other way round admits too many:
  //   round:  reads a capacity of 1
  //   member: buys the last unit, and its hold is released
  //   round:  counts no hold, and admits another member
  const capacity = room.capacity ? await room.capacity() : Infinity;
  if (typeof capacity !== 'number' || Number.isNaN(capacity))
    throw new TypeError(`capacity must return a number, not ${typeof capacity} ${capacity}`);
  const free = capacity - progress.holding;
  const chosen = firstInLine(heads).slice(0, Math.max(0, Math.min(allowance, free)));
  const counts = await Promise.all(
    [...groupBy(chosen, partitionOf)].map(([partition, members]) =>
      admit(redis, keys.ofPartition(name, partition), [turnMs, keepMs + turnMs, ...members]),
    ),
  );
  const admitted = sum(counts);
  return {
    waiting: progress.waiting - admitted,
    holding: progress.holding + admitted,
    admitted: progress.admitted + admitted,
    epoch: progress.epoch,
  };
}

/** Merges the partitions' lines. */
function firstInLine(heads: Head[]): string[] {
  const entries = heads.flatMap(([, , , , line]) =>
    line.flatMap((member, index) => (index % 2 ? [] : { member, score: Number(line[index + 1]) })),
  );
  return entries.sort((a, b) => a.score - b.score).map(({ member }) => member);
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

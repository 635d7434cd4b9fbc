/**
 * A room is split into partitions on different slots, so that a crowd of members does not make it a
 * hot key. A member always belongs to the same partition, which has four keys:
 *
 *   <prefix>{tag}:line:<room>    sorted set: the members that wait, by their lot or arrival time
 *   <prefix>{tag}:turns:<room>   sorted set: the admitted members, by the end of their turn
 *   <prefix>{tag}:holds:<room>   sorted set: those of them that still count against the capacity
 *   <prefix>{tag}:meta:<room>    hash: `admitted`, a running total, and `createdAt`
 *
 * The room's rate of admissions is in one more key, `<prefix>pace:<room>`.
 */
import { keySlot } from '../cluster/key-slot.js';
import { spreadTags } from '../cluster/spread-tags.js';
import { keyPart } from '../key-part.js';

/** They spread evenly over 2, 3, 4, 6 or 12 shards. */
export const PARTITIONS = 12;
const TAGS = spreadTags(PARTITIONS);

export type PartitionKeys = [line: string, turns: string, holds: string, meta: string];

export const partitionOf = (member: string): number => keySlot(member) % PARTITIONS;

export class RoomKeys {
  constructor(private readonly prefix: string) {}

  ofPartition(room: string, partition: number): PartitionKeys {
    const [start, name] = [this.prefix + TAGS[partition]!, keyPart("A room's name", room)];
    const key = (kind: string): string => `${start}:${kind}:${name}`;
    return [key('line'), key('turns'), key('holds'), key('meta')];
  }

  ofAllPartitions(room: string): PartitionKeys[] {
    return TAGS.map((_, partition) => this.ofPartition(room, partition));
  }

  pace(room: string): string {
    return `${this.prefix}pace:${keyPart("A room's name", room)}`;
  }
}

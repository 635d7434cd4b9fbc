import { escapeWord, factsOf, findKeys, nameKey } from '@doorbuster/cluster-ops';
import type { Redis } from 'ioredis';
import type { ShardMeasurements } from '../measurements.js';

const SLOW_ENTRIES = 32;
const SLOW_WITHIN_SECONDS = 60;

type Entry = [id: number, unixSeconds: number, microseconds: number, words: Buffer[]];

/** The first key of each recent entry of SLOWLOG. The other arguments are dropped. */
export async function readSlowKeys(redis: Redis): Promise<ShardMeasurements['slowKeys']> {
  const entries = (await redis.callBuffer('SLOWLOG', 'GET', SLOW_ENTRIES)) as Entry[];
  return entries.flatMap(([, at, microseconds, words]) => {
    const [name = '', ...args] = words.map(escapeWord);
    const command = name.toLowerCase();
    const hasKeys = factsOf(command).keys !== 'none' || /^(eval(sha)?|fcall)(_ro)?$/.test(command);
    if (!hasKeys || Date.now() / 1000 - at > SLOW_WITHIN_SECONDS) return [];
    const [word] = factsOf(command).keys === 'first' ? [1] : findKeys(command, args);
    const printed = word && args[word - 1];
    return printed ? [{ key: nameKey(printed).key, command, ms: microseconds / 1000 }] : [];
  });
}

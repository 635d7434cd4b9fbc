/** What a command's name tells: whether it reads, and which of its arguments are keys. */
import { exists, getKeyIndexes, hasFlag } from '@ioredis/commands';
import { countsAsLoad } from '../load/load.js';

export interface CommandFacts {
  /** In lower case. */
  name: string;
  isRead: boolean;
  /** `several` are at fixed places, as in MSET. `movable` ones depend on the other arguments. */
  keys: 'none' | 'first' | 'several' | 'movable';
  /** A cache of `findKeys` for `several`, by the number of words. */
  keysByWords: number[][];
}

/**
 * The commands of Redis's own modules that start with a key. Any other unknown command has no key:
 * its first argument might be a value or a password.
 */
const MODULE_COMMAND = /^(json|bf|cf|cms|topk|tdigest|ts)\.(?!debug|mget|m\w*range|queryindex)/;
const MODULE_READ = /\.(get|type|\w*len|objkeys|m?exists|count|query|list|info|\w*range|quantile)$/;

export function factsOf(name: string): CommandFacts {
  const isRead = isBuiltIn(name)
    ? hasFlag(name, 'readonly') || name === 'watch' || name === 'object'
    : MODULE_READ.test(name);
  return { name, isRead, keys: placeOfKeys(name), keysByWords: [] };
}

export function isBuiltIn(name: string): boolean {
  return exists(name) && !(name in Object.prototype);
}

function placeOfKeys(name: string): CommandFacts['keys'] {
  if (!isBuiltIn(name)) return MODULE_COMMAND.test(name) ? 'first' : 'none';
  if (!countsAsLoad(name)) return 'none';
  // The table also lists SORT's patterns, which are no keys.
  if (name === 'sort' || name === 'sort_ro') return 'first';
  if (hasFlag(name, 'movablekeys') || name === 'object' || name === 'xgroup') return 'movable';
  const indexes = getKeyIndexes(name, ['a', 'b', 'c', 'd']);
  if (indexes.length === 0) return 'none';
  return indexes.join() === '0' ? 'first' : 'several';
}

/** Returns the numbers of the words that are keys, in ascending order. `args[0]` is word 1. */
export function findKeys(name: string, args: string[]): number[] {
  // A number of keys comes from a client, which may have sent a billion.
  const bounded = args.map((arg, index) => (index < 2 && Number(arg) > args.length ? '0' : arg));
  return getKeyIndexes(name, bounded)
    .filter((index) => index < args.length)
    .map((index) => index + 1)
    .sort((a, b) => a - b);
}

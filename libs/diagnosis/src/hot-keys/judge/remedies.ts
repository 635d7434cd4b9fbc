export interface Remedy {
  advice: string;
  /** The folder in load-tests/labs that shows the problem and measures the remedy. */
  labFolder: string;
  /** The folder in libs/redis-patterns/src that implements it. */
  pattern: string;
}

/** By cause. A popular entity has one remedy for reads, and one for writes. */
export const REMEDIES = {
  reads: {
    advice:
      'Serve it from a near cache, with CLIENT TRACKING if its writers publish no invalidations. ' +
      'Otherwise use read copies or replicas. A dedicated shard protects its neighbours.',
    labFolder: '01-celebrity',
    pattern: 'hot-key',
  },
  writes: {
    advice: 'Sum the writes in the client, or salt the key.',
    labFolder: '07-hot-counter',
    pattern: 'counter',
  },
  herd: {
    advice: 'Refresh it early, and let one reader load it: single flight and a refill lock.',
    labFolder: '03-stampede',
    pattern: 'cache-aside',
  },
  'time-based-key': {
    advice: 'Keep the date in the key but out of the hash tag, and tag by user or by a salt.',
    labFolder: '04-partition-key',
    pattern: 'cluster',
  },
  'bad-partition-key': {
    advice: 'Tag by something with many evenly used values, such as the user, or drop the tag.',
    labFolder: '04-partition-key',
    pattern: 'cluster',
  },
  'big-key': {
    advice:
      'Split or compress it, or move only the part that is needed. ' +
      'If it is mostly read, serve it from a near cache.',
    labFolder: '13-big-key',
    pattern: 'cache',
  },
  'expensive-command': {
    advice: 'Cache the result of the command for a moment, or split the key so that it does less.',
    labFolder: '16-saturation',
    pattern: 'cache',
  },
  'uneven-slots': {
    advice: 'Rebalance the slots by measured load.',
    labFolder: '05-rebalance',
    pattern: 'cluster',
  },
} satisfies Record<string, Remedy>;

// Each node's load, from its own INFO counters, excluding the cost of reading them.
import type { ClusterAdmin } from '../cluster/cluster-admin.js';
import type { Address } from '../cluster/topology.js';

/** Counters since the node started, and two gauges. `loadBetween` turns two into an interval. */
export interface NodeLoad {
  /** When it was read, on this process's monotonic clock. For an interval, its length. */
  timeMs: number;
  /** Commands on keys and channels. A script or a transaction counts as the commands in it. */
  commands: number;
  commandsByName: Record<string, number>;
  /** The time that the node spent inside those commands. */
  microsecondsByName: Record<string, number>;
  /** Keys looked up for reading, found or not. */
  keyReads: number;
  keyMisses: number;
  /** The process's CPU time, minus the time spent inside housekeeping commands. */
  cpuMs: number;
  /** Network traffic, minus that of the ClusterAdmin that read it. */
  bytesIn: number;
  bytesOut: number;
  /** The part of `bytesOut` that went to replicas. Redis 6.2 does not tell, and it is then 0. */
  bytesToReplicas: number;
  evictions: number;
  memoryBytes: number;
  maxMemoryBytes: number;
}

/** What operators, replicas and connecting clients send. None of it is the shop's load. */
const HOUSEKEEPING = new Set(
  `acl asking auth client cluster command config dbsize debug hello hotkeys info latency memory
   migrate monitor ping psync quit readonly replconf restore-asking role script select slowlog
   time wait xinfo`.split(/\s+/),
);

/** Redis counts these, and then each command inside them again. */
const WRAPPERS = new Set(['eval', 'evalsha', 'eval_ro', 'evalsha_ro', 'fcall', 'multi', 'exec']);

export function countsAsLoad(command: string): boolean {
  return !HOUSEKEEPING.has(command) && !WRAPPERS.has(command);
}

const COMMAND_STATS = /^cmdstat_([^:|]+)[^:]*:calls=(\d+),usec=(\d+)/gm;

type CommandStats = Pick<NodeLoad, 'commands' | 'commandsByName' | 'microsecondsByName'> & {
  housekeepingMs: number;
};

function parseCommandStats(info: string): CommandStats {
  const stats: CommandStats = {
    commands: 0,
    commandsByName: {},
    microsecondsByName: {},
    housekeepingMs: 0,
  };
  for (const [, name = '', calls, usec] of info.matchAll(COMMAND_STATS)) {
    if (HOUSEKEEPING.has(name)) {
      stats.housekeepingMs += Number(usec) / 1000;
    } else if (!WRAPPERS.has(name)) {
      stats.commands += Number(calls);
      stats.commandsByName[name] = (stats.commandsByName[name] ?? 0) + Number(calls);
      stats.microsecondsByName[name] = (stats.microsecondsByName[name] ?? 0) + Number(usec);
    }
  }
  return stats;
}

/** The `commands` figure alone, cheap enough to read a hundred times per second. */
export async function countCommands(admin: ClusterAdmin, node: Address): Promise<number> {
  return parseCommandStats(await admin.node(node).info('commandstats')).commands;
}

export async function readLoad(admin: ClusterAdmin, node: Address): Promise<NodeLoad> {
  // Redis 6.2 takes only one section.
  const info = await admin.node(node).info('all');
  const field = (name: string): number => Number(new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1]);
  const { housekeepingMs, ...commandStats } = parseCommandStats(info);
  const { sent, received } = admin.ownTraffic(node);
  // The node read its counters before it sent this reply, a RESP bulk string.
  const infoBytes = Buffer.byteLength(info);
  const replyBytes = `$${infoBytes}\r\n`.length + infoBytes + 2;

  return {
    timeMs: performance.now(),
    ...commandStats,
    keyReads: field('keyspace_hits') + field('keyspace_misses'),
    keyMisses: field('keyspace_misses'),
    cpuMs: (field('used_cpu_sys') + field('used_cpu_user')) * 1000 - housekeepingMs,
    bytesIn: field('total_net_input_bytes') - sent,
    bytesOut: field('total_net_output_bytes') - (received - replyBytes),
    bytesToReplicas: field('total_net_repl_output_bytes') || 0,
    evictions: field('evicted_keys'),
    memoryBytes: field('used_memory'),
    maxMemoryBytes: field('maxmemory'),
  };
}

/** What a node did between two readings. Never negative, even if the node restarted meanwhile. */
export function loadBetween(before: NodeLoad, after: NodeLoad): NodeLoad {
  const growth = (name: Exclude<keyof NodeLoad, `${string}ByName`>): number =>
    Math.max(0, after[name] - before[name]);
  const growthByName = (figure: 'commandsByName' | 'microsecondsByName'): Record<string, number> =>
    Object.fromEntries(
      Object.entries(after[figure])
        .map(([name, total]) => [name, total - (before[figure][name] ?? 0)] as const)
        .filter(([, grown]) => grown > 0),
    );

  return {
    ...after,
    timeMs: growth('timeMs'),
    commands: growth('commands'),
    commandsByName: growthByName('commandsByName'),
    microsecondsByName: growthByName('microsecondsByName'),
    keyReads: growth('keyReads'),
    keyMisses: growth('keyMisses'),
    cpuMs: growth('cpuMs'),
    bytesIn: growth('bytesIn'),
    bytesOut: growth('bytesOut'),
    bytesToReplicas: growth('bytesToReplicas'),
    evictions: growth('evictions'),
  };
}

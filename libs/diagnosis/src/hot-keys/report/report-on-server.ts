import type { ConnectionOptions } from 'node:tls';
import { ClusterAdmin } from '@doorbuster/cluster-ops';
import { formatFigure } from '@doorbuster/formatting';
import { discover, type Server } from '../measure/discover.js';
import { examineLayout, type Examination } from '../measure/examine.js';
import { Gaps } from '../measure/gaps.js';
import type { RedisTarget } from '../measure/redis-url.js';
import { totalOf } from '../measurements.js';
import { buildReport } from './build-report.js';
import { describeMethod } from './describe-method.js';
import type { HotKeyReport, ReportOptions } from './report.js';

/** The other nodes are sampled meanwhile, so a silent node delays the report only a little. */
const TIMEOUT_MS = 2000;
const MAX_MONITOR_BYTES = 64e6;

export interface ServerOptions extends ReportOptions {
  seconds: number;
  /** For all shards together. */
  maxCommands: number;
  monitor?: boolean;
  timeoutMs?: number;
  tls?: ConnectionOptions;
  signal?: AbortSignal;
}

/** `seeds` are addresses of one server or cluster. Throws if none of them can be reached. */
export async function reportOnServer(
  seeds: RedisTarget[],
  options: ServerOptions,
): Promise<HotKeyReport> {
  const { seconds, maxCommands, monitor, timeoutMs = TIMEOUT_MS, tls, signal } = options;
  const { database } = seeds[0]!;
  const urls = seeds.map(({ url }) => url);
  const admin = new ClusterAdmin(urls, timeoutMs, (address) => address, tls);
  try {
    const gaps = new Gaps(signal);
    const server = await discover(admin, gaps);
    const bounds = {
      durationMs: seconds * 1000,
      maxCommands: Math.ceil(maxCommands / server.shards.length),
      maxBytes: MAX_MONITOR_BYTES / server.shards.length,
    };
    const whole = await examineLayout(admin, server, { ...bounds, monitor, signal }, gaps);
    const { examination, notes } = onlyDatabase(whole, database);
    const setting = {
      target: seeds.map(({ shown }) => shown).join(','),
      examined: describeServer(server) + (notes.length > 0 ? `, only database ${database}` : ''),
      gaps: gaps.list,
      method: [...notes, ...describeMethod(server, whole)],
    };
    return buildReport(examination, setting, options);
  } finally {
    admin.close();
  }
}

/** MONITOR shows all databases. An address that names one asks about that one. */
function onlyDatabase(
  whole: Examination,
  database?: number,
): { examination: Examination; notes: string[] } {
  const keys = whole.keys.filter((key) => key.database === database);
  const knowsDatabases = whole.watched.some(({ sample }) => sample);
  if (database === undefined || !knowsDatabases || keys.length === whole.keys.length) {
    return { examination: whole, notes: [] };
  }
  const shards = whole.shards.map((shard) => ({
    ...shard,
    total: totalOf(keys.filter(({ node }) => node === shard.node)),
  }));
  const leftOut = 1 - totalOf(keys).perSecond / totalOf(whole.keys).perSecond;
  const note =
    `Only database ${database} is ranked. Other databases got ${formatFigure(leftOut, '%')} of the ` +
    'commands: to see them, leave the database out of the address.';
  return { examination: { ...whole, keys, shards }, notes: [note] };
}

function describeServer({ product, source, shards, isReplica }: Server): string {
  if (source === 'standalone') return `${product}, ${isReplica ? 'a replica' : 'standalone'}`;
  return `${product}, ${shards.length} ${shards.length === 1 ? 'shard' : 'shards'} of a cluster`;
}

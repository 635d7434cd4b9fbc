/** What was seen of a server or in a file. Everything in `judge` is a pure function of this. */
import type { KeyTraffic, NodeLoad } from '@doorbuster/cluster-ops';
import type { ClusterDiagnosis } from '@doorbuster/contracts';

/** The three ways in which a key can be hot. Null means that it could not be measured. */
export interface Cost {
  perSecond: number;
  /** Requests and replies together. */
  bytesPerSecond: number | null;
  /** The time inside commands, as a share of one core. */
  cpu: number | null;
}

export interface KeyLoad extends KeyTraffic, Cost {
  /** In memory, if it was asked for. */
  size?: number;
  /** It was drawn at random and has the figures of many keys, so it is never named by itself. */
  isStandIn?: boolean;
}

export interface ShardMeasurements {
  node: string;
  /** The length of the sample. A rate multiplied by it is a count. */
  seconds: number;
  /** Over all of the shard's keys, including those that `keys` leaves out. */
  total: Cost;
  /** Nothing counted the commands of its keys, so their CPU time stands in for them. */
  isByCpu?: boolean;
  /** By INFO, during the sample. */
  load: Pick<NodeLoad, 'timeMs' | 'cpuMs' | 'keyReads' | 'keyMisses' | 'evictions'> | null;
  slowKeys: ClusterDiagnosis['slowKeys'];
  serverKeys: Omit<ClusterDiagnosis['serverKeys'][number], 'perSecond'>[];
  serverSlots: Omit<ClusterDiagnosis['serverSlots'][number], 'perSecond'>[];
}

export interface Measurements {
  source: 'cluster' | 'standalone' | 'file';
  /** The busiest first, and then any stand-ins. */
  keys: KeyLoad[];
  /** Those whose keys could be seen. */
  shards: ShardMeasurements[];
}

/** Without any one of the figures, their sum is unknown too. */
export function totalOf(costs: Cost[]): Cost {
  const sum = (figure: keyof Cost): number | null =>
    costs.some((cost) => cost[figure] === null)
      ? null
      : costs.reduce((total, cost) => total + cost[figure]!, 0);
  return { perSecond: sum('perSecond')!, bytesPerSecond: sum('bytesPerSecond'), cpu: sum('cpu') };
}

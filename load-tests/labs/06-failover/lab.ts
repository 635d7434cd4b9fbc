import {
  awaitHealthy,
  changeCluster,
  crashNode,
  failOver,
  findFailoverPair,
  freezeNode,
  ownerOf,
  type ClusterAdmin,
  type ClusterName,
  type ClusterNode,
} from '@doorbuster/cluster-ops';
import { numberSetting } from '@doorbuster/contracts';
import type { Lab, LabContext, ValuesOf, Variant } from '@doorbuster/lab-runner';
import { productKey } from '@doorbuster/platform/keys';
import { keySlot, SLOT_COUNT } from '@doorbuster/redis-patterns';
import { PRODUCT_LOADS } from '../../lib/product-loads.js';
import { saleMetrics } from '../../lib/sale/metrics.js';
import { Sale } from '../../lib/sale/sale.js';
import { describeSale, PRODUCTS, saleOptions } from '../../lib/sale/stage.js';
import { randomAt } from '../../lib/traffic/crowd.js';
import { judge, tell, type Metrics } from './verdict.js';

const options = {
  ...saleOptions,
  freeze: numberSetting({ min: 1, max: 20 }, 8, 'Seconds that the primary stays frozen'),
};
type Options = ValuesOf<typeof options>;

interface Fault extends Variant {
  cluster: ClusterName;
  /**
   * Which third of the slots fails, counted from the celebrity's slot. Each election uses a
   * different shard, because a replica starts at most one election per four node timeouts, and that
   * wait would lengthen the next outage.
   */
  shard: number;
  cause(admin: ClusterAdmin, node: ClusterNode, options: Options): Promise<unknown>;
}

const variants: Record<string, Fault> = {
  planned: {
    summary: 'A state primary hands over to its replica',
    cluster: 'state',
    shard: 0,
    cause: failOver,
  },
  crash: { summary: 'A state primary dies', cluster: 'state', shard: 1, cause: crashNode },
  freeze: {
    summary: 'A state primary freezes, with its connections open',
    cluster: 'state',
    shard: 2,
    cause: (admin, node, { freeze }) => freezeNode(admin, node, freeze * 1000),
  },
  cacheCrash: {
    summary: "The celebrity's cache node dies",
    cluster: 'cache',
    shard: 0,
    cause: crashNode,
  },
};

const cluster = { section: 'The cluster' };

export default {
  summary: 'A Redis node dies during a sale, and no order is lost',
  options,
  variants,
  headline: ['gapMs', 'failedRequests', 'cartEditsLost', 'breaches'],
  metrics: {
    promotions: { ...cluster, label: 'replicas promoted' },
    postgresReads: { ...cluster, label: 'reads of Postgres' },
    ...saleMetrics,
  },
  judge,
  tell,

  prepare(context, options) {
    const celebrity = 1 + Math.floor(randomAt(options.seed, 2, 0) * PRODUCTS);
    return {
      scene: { Load: describeSale(options), Celebrity: productKey(celebrity) },
      measure: (variant) => measure(context, options, variants[variant]!, celebrity),
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(
  context: LabContext,
  options: Options,
  fault: Fault,
  celebrity: number,
): Promise<Metrics> {
  const admin = context.rig.admins[fault.cluster];
  await awaitHealthy(admin, context.signal);
  const slot =
    (keySlot(productKey(celebrity)) + Math.round((fault.shard * SLOT_COUNT) / 3)) % SLOT_COUNT;
  const victim = ownerOf(await admin.topology(), slot)!;
  // Only the cache may lose a node that has no replica.
  if (fault.cluster === 'state') await findFailoverPair(admin, victim);

  const promotedReplica = async (): Promise<ClusterNode | undefined> => {
    await awaitHealthy(admin);
    const owner = ownerOf(await admin.topology(), slot)!;
    return owner.id === victim.id ? undefined : owner;
  };
  context.defer(async () => {
    const replica = await promotedReplica();
    if (replica) await failOver(admin, replica).then(() => awaitHealthy(admin));
  });

  context.recorder.start(fault.cluster);
  const sale = await Sale.open(context, options, [celebrity]);
  const span = await context.measure('cache');
  context.progress(`${fault.summary}: ${victim.name}`);
  await changeCluster(admin, () => fault.cause(admin, victim, options));
  const replica = await promotedReplica();
  await sale.awaitRecovery();

  return {
    promotions: replica ? 1 : 0,
    postgresReads: (await span.end()).queries(PRODUCT_LOADS),
    ...(await sale.close()),
  };
}

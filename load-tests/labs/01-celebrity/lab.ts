import { hottestOverMedian, medianOf, ratio, sumOf } from '@doorbuster/diagnosis';
import { formatFigure } from '@doorbuster/formatting';
import { crowdOptions, sendSteadily, type CrowdOptions, type Lab } from '@doorbuster/lab-runner';
import { productKey } from '@doorbuster/platform/keys';
import { keySlot } from '@doorbuster/redis-patterns';
import { startAfresh } from '../../lib/start-afresh.js';
import { chooseCelebrity } from './choose-celebrity.js';
import { bytesOfAllCopies, measureCosts, measureEdgeCosts, type Costs } from './costs.js';
import { startEdge } from './edge.js';
import { metrics, readK6, type Metrics } from './metrics.js';
import { NO_NODE_COSTS, watchNode } from './node-costs.js';
import { saltProduct } from './salted-read.js';
import { addReplica, capReplica, dedicateShard } from './spare-node.js';
import { ARRIVAL_SECONDS } from './timeline.js';
import { settingsOf, switchedVariants, variants } from './variants.js';
import { judge, tell } from './verdict.js';

export default {
  summary: 'One product that everybody wants overloads one shard',
  options: crowdOptions,
  variants,
  traffic: { cluster: 'cache', variants: switchedVariants, settingsOf, predictable: true },
  headline: ['hottestOverMedian', 'neighboursP99Ms', 'celebrityP99Ms'],
  metrics,
  judge,
  tell,

  async prepare(context, options) {
    const { rate, duration, share, zipf, seed } = options;
    const products = await context.shop.countProducts();
    const nodes = await context.rig.admins.cache.topology();
    const choice = chooseCelebrity({ seed, products, zipf, share }, options, nodes);
    const key = productKey(choice.celebrity);
    const workload = {
      ...{ RATE: rate, DURATION: duration, SHARE: share, ZIPF: zipf, SEED: seed },
      PRODUCTS: products,
      CELEBRITY: choice.celebrity,
      HOT_SLOTS: choice.shard.slots.map((range) => range.join('-')).join(),
    };
    const cap = options.cap === 'auto' ? choice.fittingCap : options.cap;

    return {
      scene: {
        Load: `${rate} reads/s for ${duration} s: ${formatFigure(share, '%')} the celebrity, the rest Zipf ${zipf}`,
        Celebrity: `${key} → slot ${keySlot(key)} → ${choice.shard.name}`,
      },

      async measure(variant) {
        const { cache, isolated, changes, salted, replicated, connects, edge } = variants[variant]!;
        const nginx = edge && (await startEdge(context));
        const { gateways } = nginx ?? context.shop;
        await context.override(settingsOf(variant));
        if (isolated) await dedicateShard(context, changes ? choice.former : choice.celebrity);
        const replica = replicated && (await addReplica(context, choice.shard));
        await startAfresh(context, choice.wanted, [choice.celebrity]);
        const readSalted = salted && (await saltProduct(context, key));
        if (cap !== 'none') await context.cap('cache', cap);
        if (cap !== 'none' && replica) await capReplica(context, replica, cap);

        context.progress('starting k6');
        const k6 = context.k6('workload.k6.ts', {
          ...workload,
          SHOP_URL: gateways.join(),
          FORMER: changes ? choice.former : 0,
          TAIL_ONLY: salted ? 1 : 0,
        });
        const endWatch = connects && (await watchNode(context, replica ?? choice.shard, variant));
        await k6.reached('arrival');
        const saltedReads =
          readSalted && sendSteadily(context, rate * share, ARRIVAL_SECONDS + duration, readSalted);
        await k6.reached('measuring');
        context.progress(`the crowd is here, for ${duration} s`);
        const span = await context.measure('cache', { withReplicas: replicated });
        const summary = await k6.finished;
        const own = await saltedReads;
        const usage = await span.end();
        const nodeCosts = (await endWatch?.(ARRIVAL_SECONDS + duration)) ?? NO_NODE_COSTS;
        // Without the cache no entry can be stale, and nothing refills the salted parts.
        let costs: Costs = { staleMs: null, redisBytes: null };
        if (salted) costs.redisBytes = await bytesOfAllCopies(context, key);
        else if (nginx) costs = await measureEdgeCosts(context, nginx, choice.celebrity);
        else if (cache !== 'off') costs = await measureCosts(context, choice.celebrity);

        // Divide by the load's duration. The span also includes k6's exit, which sends nothing.
        const readsPerSecond = usage.perShard(({ commands }) => commands / duration);
        const loads = Object.values(readsPerSecond);
        const seen = readK6(summary, gateways.length);
        const homeReads = readsPerSecond[choice.shard.name] ?? null;
        const replicaReads = replica ? (readsPerSecond[replica.name] ?? 0) : null;
        return {
          readsPerSecond,
          hottestOverMedian: hottestOverMedian(readsPerSecond),
          homeOverMedian: ratio(homeReads, medianOf(loads)),
          replicaShare: ratio(replicaReads, (replicaReads ?? 0) + (homeReads ?? 0)),
          commandsPerRead: sumOf(loads) / rate,
          busy: cap === 'none' ? null : usage.perShard(({ commands }) => commands / duration / cap),
          bytesPerSecond: usage.perShard(({ bytesOut }) => bytesOut / duration),
          cpu: usage.perShard(({ cpuMs, timeMs }) => cpuMs / timeMs),
          postgresQueries: usage.queries(/FROM products WHERE id\b/),
          nodes: loads.length,
          hiddenViews: edge ? ratio(summary.count('served_from_edge'), seen.requests) : null,
          ...costs,
          ...nodeCosts,
          ...seen,
          ...(own && {
            celebrityP50Ms: own.p50Ms,
            celebrityP99Ms: own.p99Ms,
            requests: seen.requests + own.sent,
            failedRequests: seen.failedRequests + own.failed,
          }),
        };
      },
    };
  },
} satisfies Lab<CrowdOptions, Metrics>;

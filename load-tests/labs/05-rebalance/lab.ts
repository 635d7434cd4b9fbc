import {
  addNode,
  findSpare,
  ownerOf,
  rebalanceByLoad,
  rebalanceBySlots,
  removeNode,
  restoreLayout,
  sharedShards,
  type ClusterAdmin,
  type ClusterName,
  type MoveOptions,
  type Resharded,
} from '@doorbuster/cluster-ops';
import { numberSetting } from '@doorbuster/contracts';
import { hottestOverMedian } from '@doorbuster/diagnosis';
import {
  secondsOption,
  type Lab,
  type LabContext,
  type ValuesOf,
  type Variant,
} from '@doorbuster/lab-runner';
import { productKey } from '@doorbuster/platform/keys';
import { keySlot } from '@doorbuster/redis-patterns';
import { Sale } from '../../lib/sale/sale.js';
import { describeSale, PRODUCTS, saleOptions } from '../../lib/sale/stage.js';
import { countRedirects, metrics, type Metrics } from './metrics.js';
import { judge, tell } from './verdict.js';

const HOT_RANGE = 12;

const options = {
  ...saleOptions,
  duration: secondsOption(4, 'Seconds that load is measured for: before, to plan, and after'),
  throttle: numberSetting({ min: 100, max: 100_000 }, 500, 'Slots per second, when throttled'),
};
type Options = ValuesOf<typeof options>;

interface Change extends Variant {
  cluster: ClusterName;
  /** How many products, all on one cache shard, the crowd favours. */
  favourites: number;
  /** True if the change should balance the load. The load is then measured before and after. */
  levels?: boolean;
  make(admin: ClusterAdmin, how: MoveOptions, options: Options): Promise<Resharded>;
}

async function addAndRemove(admin: ClusterAdmin, how: MoveOptions): Promise<Resharded> {
  const added = await addNode(admin, how);
  const removed = await removeNode(admin, added.node, how);
  return { moves: [...added.moves, ...removed.moves], keys: added.keys + removed.keys };
}

const resize = { favourites: HOT_RANGE, make: addAndRemove };
const level = {
  cluster: 'cache',
  favourites: HOT_RANGE,
  levels: true,
  make: (admin, how, { duration }) =>
    rebalanceByLoad(admin, { ...how, durationMs: duration * 1000 }),
} satisfies Partial<Change>;

const variants: Record<string, Change> = {
  resizeCache: { ...resize, cluster: 'cache', summary: 'A cache shard is added, then removed' },
  resizeState: { ...resize, cluster: 'state', summary: 'The same with sessions, carts and queues' },
  bySlots: { ...level, summary: 'A hot range, and equal slot counts', make: rebalanceBySlots },
  byLoad: { ...level, summary: 'A hot range, and a rebalance by measured load' },
  oneHotKey: { ...level, favourites: 1, summary: 'One hot key, and a rebalance by measured load' },
  throttled: {
    ...resize,
    cluster: 'state',
    summary: 'resizeState, with a throttle',
    make: (admin, how, { throttle }) => addAndRemove(admin, { ...how, slotsPerSecond: throttle }),
  },
};

export default {
  summary: 'Slots move under load with no failed request; only measured load shows which to move',
  options,
  variants,
  headline: ['skewBefore', 'skewAfter', 'slotsMoved', 'failedRequests'],
  metrics,
  judge,
  tell,

  async prepare(context, options) {
    const nodes = await context.rig.admins.cache.topology();
    const hotShard = sharedShards(nodes)[0]!;
    const onHotShard = Array.from({ length: PRODUCTS }, (_, index) => index + 1).filter(
      (id) => ownerOf(nodes, keySlot(productKey(id))) === hotShard,
    );
    return {
      scene: {
        Load: describeSale(options),
        'Hot range': `${HOT_RANGE} products on ${hotShard.name}`,
      },
      measure(variant) {
        const change = variants[variant]!;
        return measure(context, options, change, onHotShard.slice(0, change.favourites));
      },
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(
  context: LabContext,
  options: Options,
  change: Change,
  favourites: number[],
): Promise<Metrics> {
  const admin = context.rig.admins[change.cluster];
  const layout = await admin.topology();
  if (!change.levels) findSpare(layout);
  context.defer(() => restoreLayout(admin, layout));

  const skew = async (): Promise<number | null> => {
    if (!change.levels) return null;
    context.progress('measuring the shards');
    const span = await context.measure(change.cluster);
    await context.sleep(options.duration * 1000);
    return hottestOverMedian((await span.end()).perShard(({ commands }) => commands));
  };

  const sale = await Sale.open(context, options, favourites);
  context.recorder.start(change.cluster);
  const skewBefore = await skew();
  const redirectsBefore = await countRedirects(admin, layout);
  context.progress(change.levels ? 'rebalancing' : 'adding the spare, and removing it');
  const startedAt = performance.now();
  const { moves, keys } = await change.make(admin, { signal: context.signal }, options);
  const tookMs = performance.now() - startedAt;
  const skewAfter = await skew();
  await sale.awaitRecovery();
  const redirects = await countRedirects(admin, layout);

  return {
    slotsMoved: moves.flatMap(({ slots }) => slots).length,
    keysMoved: keys,
    tookMs,
    moved: redirects.moved - redirectsBefore.moved,
    asked: redirects.asked - redirectsBefore.asked,
    skewBefore,
    skewAfter,
    ...(await sale.close()),
  };
}

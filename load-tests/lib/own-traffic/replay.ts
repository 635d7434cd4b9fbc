/** Scales the busiest stretch of a log to a lab's load, and predicts what that load will do. */
import { ownerOf } from '@doorbuster/cluster-ops';
import type { LogExcerpt } from '@doorbuster/contracts';
import { predict, sampler } from '@doorbuster/diagnosis/traffic';
import { formatFigure } from '@doorbuster/formatting';
import type { LabContext } from '@doorbuster/lab-runner';
import { HOT_PRODUCT_MAX_AGE_MS, productKey } from '@doorbuster/platform/keys';
import { readRemedies } from '@doorbuster/redis-patterns';
import { randomAt } from '../traffic/crowd.js';
import type { Phase } from '../traffic/phases.js';
import { loadOfPhases, type Load } from './load.js';

/** `rate` is the most reads in one second. */
export type Scale = { rate: number; duration: number; seed: number };

/** Enough to cover every product that can be hot. */
const TOP_PRODUCTS = 100;

/**
 * The products to read in each second. The stretch is cut into one slice for each second, and all
 * slices are thinned alike until the fullest fits the rate. The key of rank n becomes product n.
 */
export function scaleExcerpt(
  { sample, seconds }: LogExcerpt,
  { rate, duration, seed }: Scale,
  products: number,
): number[][] {
  const slices = Array.from({ length: duration }, (): number[] => []);
  for (const { at, rank } of sample) {
    const slice = Math.min(duration - 1, Math.floor((at / seconds) * duration));
    slices[slice]!.push((rank % products) + 1);
  }
  const kept = Math.min(1, rate / Math.max(...slices.map(({ length }) => length)));
  let draws = 0;
  const random = (): number => randomAt(seed, 0, draws++);
  return slices.map((slice) =>
    slice.filter(sampler(Math.round(slice.length * kept), slice.length, random)),
  );
}

export function phaseOf(replay: number[][]): Phase {
  const noCrowd = { rate: { from: 0, to: 0 }, hot: [], share: 0, mix: { buy: 0, reprice: 0 } };
  return { ...noCrowd, name: 'the log', seconds: replay.length, replay };
}

export async function loadOfLog(
  context: LabContext,
  excerpt: LogExcerpt,
  scale: Scale,
  folder: string,
): Promise<Load> {
  const products = await context.shop.countProducts();
  const replay = scaleExcerpt(excerpt, scale, products);
  const load = await loadOfPhases(
    context,
    { phases: [phaseOf(replay)], products, zipf: 0, seed: 0 },
    folder,
  );

  const { from, seconds, requests } = excerpt;
  const start = new Date(from * 1000).toISOString().slice(0, 19).replace('T', ' ');
  const speed = formatFigure(seconds / scale.duration, 'x');
  return {
    ...load,
    hot: Array.from({ length: TOP_PRODUCTS }, (_, rank) => rank + 1),
    scene: {
      Stretch: `${formatFigure(requests)} requests in ${formatFigure(seconds)} s from ${start} UTC, the busiest of the log`,
      Scaled: `${formatFigure(load.visits! / requests, '%')} of them, at ${speed} the speed. The key of rank n is product n`,
    },
    predict: () => predictSkew(context, replay),
  };
}

/** Hottest ÷ median under the settings in force. Null without the cache, or with two remedies. */
async function predictSkew({ rig, shop }: LabContext, replay: number[][]): Promise<number | null> {
  const current = new Map(
    (await rig.platform.settings()).map(({ name, value }) => [name as string, value]),
  );
  const [remedy = 'noRemedy', another] = Object.keys(readRemedies).filter(
    (name) => current.get(name) === 'on',
  );
  if (another || current.get('productCache') !== 'on') return null;

  const shards = (await rig.admins.cache.topology()).filter(({ slots }) => slots.length > 0);
  const reads = replay.flatMap((ids, second) =>
    ids.map((id, index) => ({ atMs: (second + index / ids.length) * 1000, rank: id - 1 })),
  );
  const length = Math.max(...reads.map(({ rank }) => rank)) + 1;
  const { predictions } = predict(
    { keys: Array.from({ length }, (_, rank) => productKey(rank + 1)), reads },
    {
      shards: shards.length,
      shardOf: (slot) => shards.indexOf(ownerOf(shards, slot)!),
      gateways: shop.gateways.length,
      hotKeyRate: Number(current.get('hotKeyRate')),
      maxAgeMs: HOT_PRODUCT_MAX_AGE_MS,
    },
  );
  return predictions.find((each) => each.remedy === remedy)!.hottestOverMedian;
}

/** What a long line costs Redis: while people join it, and while their pages wait. */
import { setTimeout as sleep } from 'node:timers/promises';
import { formatFigure } from '@doorbuster/formatting';
import pLimit from 'p-limit';
import { baselineCluster } from '../../baseline/shared.js';
import type { BenchContext, Finding } from '../../bench.js';
import { CONNECTIONS, type Shopper } from '../../benches/shop.js';
import { median } from '../../measure/compare.js';
import type { DropClient } from './drop-client.js';

const [FEW_PAGES, MANY_PAGES] = [100, 10_000];
const SELL_OUT_WITHIN_MS = 2000;
const HOUR_MS = 3_600_000;

/** Runs `work`, and returns the commands per second on each shard of `state` during it. */
type Meter = (work: () => Promise<unknown>) => Promise<number[]>;

export async function joinAndWait(
  context: BenchContext,
  drop: DropClient,
  crowd: Shopper[],
  seconds: number,
): Promise<Finding[]> {
  const meter = await startMeter(context);
  const join = async (when: string, shoppers: Shopper[]): Promise<Finding> => {
    const startedAt = performance.now();
    const shards = await meter(() =>
      pLimit(CONNECTIONS).map(shoppers, (shopper) => drop.queue('POST', shopper)),
    );
    const perSecond = (1000 * shoppers.length) / (performance.now() - startedAt);
    const [ours, baseline] = [Math.max(...shards), median(shards)];
    const name = `${formatFigure(shoppers.length)} join ${when}: hottest and median shard`;
    const note = `${formatFigure(perSecond)} joins per second`;
    return { name, unit: 'commands/s', ours, baseline, ratio: baseline / ours, target: 0.67, note };
  };

  // Nobody uses a turn, so the line moves at one admission per second until the stock is taken away.
  const rules = { admitPerSecond: 1 };
  await drop.setStock(1000);
  await drop.setRules(HOUR_MS, rules);
  const early = await join('before the opening', crowd.slice(0, crowd.length / 2));
  await drop.setRules(0, rules);
  const late = await join('after the opening', crowd.slice(crowd.length / 2));
  return [early, late, ...(await wait(drop, crowd, meter, seconds))];
}

async function wait(
  drop: DropClient,
  crowd: Shopper[],
  meter: Meter,
  seconds: number,
): Promise<Finding[]> {
  const toldAt = new Map<Shopper, number>();
  const closers: (() => void)[] = [];
  const commandsWith = async (pages: number): Promise<number> => {
    const opened = await pLimit(CONNECTIONS).map(crowd.slice(closers.length, pages), (shopper) =>
      drop.watch(shopper, ({ state }) => {
        if (state === 'sold-out' && !toldAt.has(shopper)) toldAt.set(shopper, performance.now());
      }),
    );
    closers.push(...opened);
    const shards = await meter(() => sleep(3 * seconds * 1000));
    return shards.reduce((sum, commands) => sum + commands, 0);
  };
  const [withFew, withMany] = [await commandsWith(FEW_PAGES), await commandsWith(MANY_PAGES)];

  const soldOutAt = performance.now();
  await drop.setStock(0);
  while (toldAt.size < MANY_PAGES) {
    if (performance.now() > soldOutAt + 30_000) throw new Error('Some pages were never told');
    await sleep(50);
  }
  const tookMs = Math.max(...toldAt.values()) - soldOutAt;
  for (const close of closers) close();
  return [
    {
      name: `${formatFigure(MANY_PAGES)} waiting pages, and ${FEW_PAGES}`,
      unit: 'commands/s',
      ours: withMany,
      baseline: withFew,
      ratio: withFew / withMany,
      target: 0.95,
      note: 'timers alone vary by a few percent',
    },
    {
      name: 'The last page learns of the sell-out',
      unit: 'ms',
      ours: tookMs,
      baseline: SELL_OUT_WITHIN_MS,
      ratio: SELL_OUT_WITHIN_MS / tookMs,
      target: 1,
    },
  ];
}

async function startMeter({ shop, atEnd }: BenchContext): Promise<Meter> {
  const redis = baselineCluster(shop.stateUrls);
  atEnd(() => redis.disconnect());
  await redis.ping();
  const read = (): Promise<number[]> =>
    Promise.all(
      redis
        .nodes('master')
        .map(async (node) =>
          Number(/total_commands_processed:(\d+)/.exec(await node.info('stats'))![1]),
        ),
    );
  return async (work) => {
    const [before, startedAt] = [await read(), performance.now()];
    await work();
    const [after, tookMs] = [await read(), performance.now() - startedAt];
    return after.map((commands, shard) => (1000 * (commands - before[shard]!)) / tookMs);
  };
}

/** Ten times as many buyers as checkout can serve in a second arrive at once, and all of them buy. */
import { setTimeout as sleep } from 'node:timers/promises';
import { formatFigure } from '@doorbuster/formatting';
import pLimit from 'p-limit';
import type { BenchContext, Finding } from '../../bench.js';
import { drained } from '../../benches/orders.js';
import { newOrders } from '../../benches/requests.js';
import type { Shopper } from '../../benches/shop.js';
import { prepareTraffic } from '../../measure/wrk.js';
import type { DropClient } from './drop-client.js';

const TIMES_THE_PEAK = 10;
const CONNECTIONS = 256;
/** The gateway also has to serve the joins, on the same cores. */
const ADMITTED_SHARE_OF_PEAK = 0.2;
const [ACCEPTED_PERCENT, P99_MS] = [99, 500];

export async function buyThroughLine(
  context: BenchContext,
  drop: DropClient,
  crowd: Shopper[],
  seconds: number,
): Promise<Finding[]> {
  const peak = await measurePeak(context, drop, crowd.slice(-10_000), seconds);
  const buyers = crowd.slice(0, Math.round(TIMES_THE_PEAK * peak));
  const admitPerSecond = Math.round(ADMITTED_SHARE_OF_PEAK * peak);
  await drop.setStock(buyers.length);
  await drop.setRules(0, { admitPerSecond });

  // Every page would get the same events, so one stream stands for them all.
  let admitted = 0;
  const byTicket = new Map<number, (() => void)[]>();
  const close = await drop.watch(buyers[0]!, (figures) => {
    while (admitted < figures.admitted) byTicket.get(++admitted)?.forEach((wake) => wake());
  });
  const untilCalled = (ticket: number): Promise<unknown> =>
    ticket <= admitted
      ? sleep(500)
      : new Promise<void>((wake) => byTicket.set(ticket, [...(byTicket.get(ticket) ?? []), wake]));

  const joins = pLimit(CONNECTIONS);
  const orders = await Promise.all(
    buyers.map(async (buyer) => {
      let place = await joins(() => drop.queue('POST', buyer));
      while (place.state === 'waiting') {
        await Promise.race([untilCalled(place.ticket ?? 0), sleep(60_000, 0, { ref: false })]);
        place = await drop.queue('GET', buyer);
      }
      const sentAt = performance.now();
      return { isAccepted: await drop.tryToOrder(buyer), ms: performance.now() - sentAt };
    }),
  );
  close();

  const percent = (100 * orders.filter(({ isAccepted }) => isAccepted).length) / orders.length;
  const p99Ms = orders.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor(0.99 * orders.length)]!;
  return [
    {
      name: 'Orders accepted at the first try',
      unit: '%',
      ours: percent,
      baseline: ACCEPTED_PERCENT,
      ratio: percent / ACCEPTED_PERCENT,
      target: 1,
      note: `${formatFigure(buyers.length)} buyers, ${admitPerSecond} admitted per second`,
    },
    {
      name: 'Their p99',
      unit: 'ms',
      ours: p99Ms,
      baseline: P99_MS,
      ratio: P99_MS / p99Ms,
      target: 1,
      note: `without a drop, checkout serves ${formatFigure(peak)} per second`,
    },
  ];
}

async function measurePeak(
  context: BenchContext,
  drop: DropClient,
  shoppers: Shopper[],
  seconds: number,
): Promise<number> {
  await drop.setStock(1e9);
  const requests = newOrders(shoppers, [drop.product], 1);
  const send = await prepareTraffic(context, { ...requests, connections: CONNECTIONS });
  await send(context.shop.url, seconds); // To warm up.
  const replies = await send(context.shop.url, seconds);
  await drained(context.shop, 'checkout.unsettled');
  return replies.done / replies.seconds;
}

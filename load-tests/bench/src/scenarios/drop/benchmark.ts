import { once } from 'node:events';
import type { ScenarioBenchmark } from '../../bench.js';
import { products, signIn } from '../../benches/shop.js';
import { ProxyClient } from '../../browser/proxy-client.js';
import { buyThroughLine } from './buying.js';
import { DropClient } from './drop-client.js';
import { joinAndWait } from './waiting.js';

const ACCOUNTS = 100_000;

export const drop: ScenarioBenchmark = {
  summary: 'A drop with 100,000 accounts: the load of its line, and how its buyers are served',
  sides: ['Measured', 'Compared with'],
  async run(environment, { seconds }) {
    const shop = await environment.openShop();
    const context = { ...environment, shop };
    const crowd = await signIn(shop, ACCOUNTS);
    const [first, second] = await products(shop, 2);

    const failed = new AbortController();
    const proxy = new ProxyClient(shop.url, (error) => failed.abort(error));
    environment.atEnd(() => proxy.close());
    const measure = async (): ReturnType<ScenarioBenchmark['run']> => [
      ...(await joinAndWait(context, new DropClient(shop, proxy, first!), crowd, seconds)),
      ...(await buyThroughLine(context, new DropClient(shop, proxy, second!), crowd, seconds)),
    ];
    const stopped = AbortSignal.any([failed.signal, environment.signal]);
    const stop = once(stopped, 'abort').then(() => Promise.reject(stopped.reason as Error));
    return Promise.race([measure(), stop]);
  },
};

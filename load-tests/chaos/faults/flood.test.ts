import { once } from 'node:events';
import { createServer } from 'node:http';
import { sendFlood } from './flood.js';

test('a flood asks for what its waves name, and counts each kind of reply', async () => {
  const replies = [
    (response) => response.end('{}'),
    (response) => response.writeHead(503, { 'retry-after': '1' }).end(),
    (response) => response.writeHead(503).end(),
    (response) => response.destroy(),
  ];
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    const client = headers['x-load-client'];
    const number = Number(client.split('-').at(-1));
    asked[number - 1] = { url, client, ids: url.split('=')[1]?.split(',').map(Number) };
    replies[number % replies.length](response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const waves = await sendFlood({
    gatewayUrls: [`http://127.0.0.1:${server.address().port}`],
    ...{ loadKey: 'key', productCount: 100, seed: 1 },
    waves: ['lookups', 'unknown ids', 'categories'].map((reads) => ({
      reads,
      perSecond: 64,
      seconds: 0.125,
    })),
  }).finally(() => server.close());

  expect(waves).toMatchObject(Array(3).fill({ sent: 8, served: 2, shed: 2 }));
  expect(new Set(asked.map(({ client }) => client)).size).toBe(24);
  const idsOf = (wave) => asked.slice(8 * wave, 8 * wave + 8).flatMap(({ ids }) => ids);
  expect(idsOf(0).filter((id) => id >= 1 && id <= 100)).toHaveLength(400);
  expect(new Set(idsOf(1).filter((id) => id > 100 && id < 2 ** 31)).size).toBe(400);
  expect(asked.at(-1).url).toBe('/api/categories');
});

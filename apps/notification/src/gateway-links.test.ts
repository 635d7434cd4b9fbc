import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:http2';
import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LINK, refuse } from '@doorbuster/contracts';
import { Log } from '@doorbuster/service-kit';
import { eventually } from '@doorbuster/testing';
import { GatewayLinks } from './gateway-links.js';

const server = createServer();
const refusal = refuse('not-found', 'No such product');
/** Each is what `serve` does once its stream has been given up. */
const lateSteps = [() => undefined, (send) => send('late'), () => refusal];
let served = 0;

const streams = {
  async serve({ products }, { send, gone }) {
    await once(gone, 'abort');
    const outcome = lateSteps[products[0] % lateSteps.length](send);
    served += 1;
    return outcome;
  },
};
const links = new GatewayLinks(
  { httpAdapter: { getHttpServer: () => server } },
  streams,
  new Log('test'),
  { env: { SERVICE_TOKEN: 'token' } },
);

beforeAll(() => {
  links.onModuleInit();
  return once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => {
  links.onModuleDestroy();
  server.close();
});

/** What is sent on it arrives only at `thaw`, all at once, as at a replica that was frozen. */
async function frozenLink() {
  const url = `http://127.0.0.1:${server.address().port}`;
  const headers = { connection: 'upgrade', upgrade: LINK.protocol, authorization: 'Bearer token' };
  const [, socket] = await once(request(url, { headers, agent: false }).end(), 'upgrade');
  const unsent = [];
  const wire = new Duplex({
    read: () => undefined,
    write: (chunk, _encoding, done) => (unsent.push(chunk), done()),
  });
  const link = connect(url, { ...LINK.options, createConnection: () => wire });
  return { link, thaw: () => socket.resume().end(Buffer.concat(unsent)) };
}

test('streams that were reset before their first answer end quietly', async () => {
  const { link, thaw } = await frozenLink();
  for (const product of [1, 2, 3]) {
    const wanted = JSON.stringify({ products: [product] });
    const stream = link.request({ ':method': 'POST', [LINK.requestHeader]: wanted });
    await nextTurn();
    await once(stream.destroy(), 'close');
    await nextTurn();
  }
  thaw();
  await eventually(() => expect(served).toBe(3));
  link.destroy();
});

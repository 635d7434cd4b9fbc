import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  AuthClient,
  CatalogClient,
  LiveSettings,
  NotificationClient,
  RankingClient,
  Sessions,
} from '@doorbuster/platform';
import { HttpAdapter } from '@doorbuster/service-kit';
import { eventually, useThrowawayStores } from '@doorbuster/testing';
import * as nest from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { of, Subject } from 'rxjs';
import { AppModule } from './app.module.js';
import { Public, Roles } from './auth/access.decorators.js';

class Stopped extends Error {}

/** Which of the added global enhancers throws. */
let stopAt;
const pass = (stage) => {
  if (stopAt === stage) throw new Stopped(stage);
};

@nest.Catch(Stopped)
class StoppedFilter {
  catch({ message }, host) {
    host.switchToHttp().getResponse().status(418).header('x-stopped-at', message).send();
  }
}

@nest.Controller('added')
class AddedController {
  @nest.Get('exceptions/:name')
  @Public()
  throws(@nest.Param('name') name) {
    throw new nest[name]('The reason');
  }

  @nest.Get('undecorated')
  undecorated() {}

  @nest.Get('for-admins')
  @Roles('admin')
  forAdmins() {}
}

const served = (id) => ({ value: `{"id":${id}}`, version: 1, from: 'redis' });
const routes = [];
let nextStream, stores, app, admin, shopper;

beforeAll(async () => {
  stores = await useThrowawayStores('gateway');
  const module = await Test.createTestingModule({
    imports: [AppModule],
    controllers: [AddedController],
    providers: [
      { provide: APP_GUARD, useValue: { canActivate: () => pass('guard') ?? true } },
      {
        provide: APP_INTERCEPTOR,
        useValue: { intercept: (_, next) => pass('interceptor') ?? next.handle() },
      },
      { provide: APP_PIPE, useValue: { transform: (value) => pass('pipe') ?? value } },
      { provide: APP_FILTER, useClass: StoppedFilter },
    ],
  })
    .overrideProvider(CatalogClient)
    .useValue({ get: async (id) => served(id), getMany: async (ids) => ids.map(served) })
    .overrideProvider(AuthClient)
    .useValue({ isAdmin: async () => true })
    .overrideProvider(NotificationClient)
    .useValue({ product: () => nextStream ?? of([]), inbox: () => of({ id: '1-0' }) })
    .overrideProvider(RankingClient)
    .useValue({ addViews: async () => null })
    .compile();
  const adapter = new HttpAdapter({ trustProxy: 'loopback' });
  adapter.getInstance().addHook('onRoute', ({ method, url }) => void routes.push([method, url]));
  app = module.createNestApplication(adapter);
  await app.listen(0, '127.0.0.1');

  const signIn = async (id, role) => {
    const token = await eventually(() => app.get(Sessions).open(id, { id, email: 'a@b.c', role }));
    return { authorization: `Bearer ${token}` };
  };
  [admin, shopper] = await Promise.all([signIn(1, 'admin'), signIn(2, 'shopper')]);
});
afterEach(() => {
  stopAt = nextStream = undefined;
  jest.restoreAllMocks();
});
afterAll(async () => {
  await app.close();
  await stores.stop();
});

/** Not `fetch`, which would normalise the path. */
function send(method, path, headers = {}, body = undefined) {
  const { port } = app.getHttpServer().address();
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, method, path, headers }, async (reply) =>
      resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
    )
      .on('error', reject)
      .end(body);
  });
}

test('a product is served, and from memory once it is hot', async () => {
  await eventually(async () => {
    const replies = await Promise.all(
      Array.from({ length: 30 }, () => send('GET', '/api/products/42')),
    );
    expect(replies.at(-1)).toMatchObject({
      body: '{"id":42}',
      headers: { 'x-served-from': 'nearCache' },
    });
  });
});

test.each(['guard', 'interceptor', 'pipe'])(
  'a global %s and a global filter see every /api route, in every spelling',
  async (stage) => {
    stopAt = stage;
    // A pipe works on arguments, and some handlers have none.
    const included =
      stage === 'pipe' ? /^\/api\/(?!docs|openapi|categories|pages\/home)/ : /^\/api\//;
    const api = routes.filter(([, url]) => included.test(url));
    expect(api.length).toBeGreaterThan(30);
    const headers = { ...admin, 'idempotency-key': 'key' };
    for (const [method, url] of api) {
      const path = url.replace(/:\w+/, '42');
      const json = method === 'GET' || method === 'HEAD' ? [] : ['{}'];
      for (const [spelling, more] of [
        [path],
        [path, { 'x-forwarded-for': '203.0.113.7' }],
        [`${path}?x=1`],
        [path.replace('42', '042')],
        [path.replace('/api/', '/%61pi/')],
        [`http://shop${path}`],
      ]) {
        const all = {
          ...headers,
          ...more,
          ...(json[0] && { 'content-type': 'application/json', 'content-length': 2 }),
        };
        const reply = await send(method, spelling, all, ...json);
        expect([method, spelling, reply.headers['x-stopped-at']]).toEqual([
          method,
          spelling,
          stage,
        ]);
      }
    }
  },
);

test.each([
  ['UnauthorizedException', 401, 'signed-out'],
  ['ForbiddenException', 403, 'forbidden'],
  ['ConflictException', 409, 'conflict'],
  ['GoneException', 410, 'gone'],
  ['UnprocessableEntityException', 422, 'unprocessable-entity'],
  ['InternalServerErrorException', 500, 'internal-error'],
  ['NotImplementedException', 501, 'not-implemented'],
  ['GatewayTimeoutException', 504, 'gateway-timeout'],
])("Nest's %s keeps its status", async (name, status, code) => {
  const reply = await send('GET', `/added/exceptions/${name}`);
  expect(reply.status).toBe(status);
  expect(JSON.parse(reply.body)).toMatchObject({ status, code, detail: 'The reason' });
});

test('a new route needs a session unless it says otherwise, whatever its path', async () => {
  const statuses = (path) =>
    Promise.all([{}, shopper, admin].map(async (who) => (await send('GET', path, who)).status));
  expect(await statuses('/added/undecorated')).toEqual([401, 200, 200]);
  expect(await statuses('/added/for-admins')).toEqual([401, 403, 200]);
  expect(await statuses('/healthz')).toEqual([200, 200, 200]);
});

test('one client cannot keep the gateway parsing large bodies, and small ones still pass', async () => {
  const post = (client, body, more) =>
    send(
      'POST',
      '/api/orders',
      { 'content-type': 'application/json', 'x-forwarded-for': client, ...more },
      body,
    );
  const large = `"${'x'.repeat(1_000_000)}`;
  // The clock stands still, so that all of this happens in one second on any machine.
  const clock = jest.spyOn(performance, 'now').mockReturnValue(performance.now());
  try {
    const statuses = [];
    for (let n = 0; n < 18; n++) {
      const chunked = n % 2 === 0 && { 'transfer-encoding': 'chunked' };
      statuses.push((await post('203.0.113.8', large, chunked)).status);
    }
    expect(statuses).toEqual([...Array(17).fill(400), 429]);
    expect((await post('203.0.113.8', '{}')).status).toBe(401);
    expect((await post('203.0.113.9', large)).status).toBe(400);
  } finally {
    clock.mockRestore();
  }
});

describe('load shedding', () => {
  const useSettings = (changes) => {
    const settings = app.get(LiveSettings);
    jest.spyOn(settings, 'current', 'get').mockReturnValue({ ...settings.current, ...changes });
  };

  test('counts an event stream only while it opens', async () => {
    useSettings({ underWayLimit: 0.25 });
    const stream = (nextStream = new Subject());
    const first = send('GET', '/api/events?product=1');
    await eventually(() => expect(stream.observed).toBe(true));
    nextStream = undefined;
    expect((await send('GET', '/api/events?product=1')).status).toBe(503);
    stream.next([]);
    expect((await send('GET', '/api/events?product=2')).status).toBe(200);
    stream.complete();
    expect((await first).status).toBe(200);
  });

  test('does not let refused requests take the places of expensive ones', async () => {
    useSettings({ underWayLimit: 12, browseLimit: 1 });
    const path = `/api/lookup/products?ids=${Array.from({ length: 50 }, (_, n) => n + 1)}`;
    expect((await send('GET', path, { 'x-forwarded-for': '203.0.113.20' })).status).toBe(200);
    // Pipelined, so that they all start together. Each of them would fill the bulkhead.
    const socket = connect(app.getHttpServer().address().port, '127.0.0.1');
    const from = (client, more = '') =>
      `GET ${path} HTTP/1.1\r\nHost: shop\r\nX-Forwarded-For: 203.0.113.${client}\r\n${more}\r\n`;
    socket.write(from(20).repeat(5) + from(21, 'Connection: close\r\n'));
    const statuses = (await text(socket)).match(/(?<=HTTP\/1.1 )\d+/g).map(Number);
    expect(statuses).toEqual([429, 429, 429, 429, 429, 200]);
  });
});

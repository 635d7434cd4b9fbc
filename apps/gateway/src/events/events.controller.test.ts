/** The test plays notification's part, so that it decides when each message arrives. */
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { noSuchProduct } from '@doorbuster/contracts';
import { LiveSettings, NotificationClient, RankingClient } from '@doorbuster/platform';
import { HttpAdapter, Log, ProblemFilter, RefusalException } from '@doorbuster/service-kit';
import { eventually } from '@doorbuster/testing';
import { Test } from '@nestjs/testing';
import { Registry } from 'prom-client';
import { Subject } from 'rxjs';
import { DropsService } from '../drops/drops.service.js';
import { BoardsService } from '../rankings/boards.service.js';
import { EventsController } from './events.controller.js';
import { EventsService } from './events.service.js';
import { Topics } from './topics.js';

const log = new Log('test', 'silent');
let app, port, calls, settings;

beforeEach(async () => {
  calls = [];
  settings = { streamLimit: 2 };
  const call = () => calls[calls.push(new Subject()) - 1];
  const figures = { views: 3, uniqueVisitors: 2, unitsSold: 1 };
  const module = await Test.createTestingModule({
    controllers: [EventsController],
    providers: [
      EventsService,
      Topics,
      { provide: Registry, useValue: new Registry() },
      { provide: NotificationClient, useValue: { product: call, inbox: call } },
      { provide: RankingClient, useValue: { figures: async () => [figures] } },
      { provide: BoardsService, useValue: {} },
      { provide: DropsService, useValue: {} },
      { provide: LiveSettings, useValue: { current: settings } },
      { provide: Log, useValue: log },
    ],
  }).compile();
  app = module.createNestApplication(new HttpAdapter(), { logger: false });
  app.useGlobalFilters(new ProblemFilter(log));
  app.useGlobalGuards({
    canActivate(context) {
      const request = context.getArgByIndex(0);
      const session = request.query.signedIn && { account: { id: 1 }, token: 'token' };
      return Boolean((request.caller = { clientId: 'one', session }));
    },
  });
  // With any interceptor, Nest sends the headers without waiting for the handler.
  app.useGlobalInterceptors({ intercept: (_, next) => nextTurn().then(() => next.handle()) });
  await app.listen(0, '127.0.0.1');
  port = app.getHttpServer().address().port;
});
afterEach(() => app.close());

const request = (query) => get({ host: '127.0.0.1', port, path: `/api/events?${query}` });
const responseTo = async (sent) => (await once(sent, 'response'))[0];
const callsAre = (count) => eventually(() => expect(calls).toHaveLength(count));
const eventsOf = async (response) => (await text(response)).trim().split('\n\n');
const price = (priceCents) => ({ event: 'price', data: { priceCents } });

/** Returns when the gateway has called notification. By default, it watches a new product. */
async function startOpening(query = `product=${calls.length + 1}`, newCalls = 1) {
  const response = responseTo(request(query));
  await callsAre(calls.length + newCalls);
  return { call: calls.at(-1), response };
}

test('a late refusal keeps its status, and releases the other products', async () => {
  const { call, response } = await startOpening('product=1,2', 2);
  calls[0].next([]);
  call.error(new RefusalException(noSuchProduct(2)));
  expect((await response).resume().statusCode).toBe(404);
  await eventually(() => expect(calls[0].observed).toBe(false));
});

test('early messages are kept, ids are never invented, and a failure only ends the stream', async () => {
  const { call: inbox, response } = await startOpening('product=1&signedIn=1', 2);
  calls[0].next([price(1)]);
  calls[0].next([price(2)]);
  inbox.next({ id: '5-0' });
  const events = eventsOf(await response);
  inbox.next({ id: '6-0', event: 'resync', data: {} });
  inbox.error(new Error('The replica has stopped'));
  expect(await events).toEqual([
    'id: 5-0\nretry: 1000',
    'event: price\nid: 5-0\ndata: {"priceCents":2}',
    'event: resync\nid: 6-0\ndata: {}',
  ]);
});

test('listeners of a product share one call, and a later one can start with its current state', async () => {
  const { call, response } = await startOpening('product=1');
  call.next([price(1), { event: 'stock', data: { available: 9 } }]);
  const first = eventsOf(await response);
  call.next([price(2)]);
  const second = eventsOf(await responseTo(request('product=1&include=Snapshot,+figures')));
  await nextTurn(); // The figures have been read by now.
  call.next([price(3)]);
  call.complete();
  const dataOf = async (events) => (await events).slice(1).map((each) => each.split('data: ')[1]);
  expect(await dataOf(first)).toEqual(['{"priceCents":2}', '{"priceCents":3}']);
  expect(await dataOf(second)).toEqual([
    '{"available":9}',
    '{"priceCents":2}',
    '{"productId":1,"views":3,"uniqueVisitors":2,"unitsSold":1}',
    '{"priceCents":3}',
  ]);
  expect(calls).toHaveLength(1);
});

test('a client that disconnects while its streams open leaves no call and no count', async () => {
  const socket = connect(port, '127.0.0.1');
  for (const id of [1, 2])
    socket.write(`GET /api/events?product=${id} HTTP/1.1\r\nHost: shop\r\n\r\n`);
  await callsAre(2);
  expect((await responseTo(request('product=1'))).resume().statusCode).toBe(429);
  socket.destroy();
  await eventually(() => expect(calls.filter(({ observed }) => observed)).toEqual([]));
  await startOpening();
  await startOpening();
});

test('a client that stops reading is disconnected, and one that reads is not', async () => {
  const streams = [await startOpening(), await startOpening()];
  for (const { call } of streams) call.next([]);
  (await streams[0].response).on('error', () => undefined).pause();
  (await streams[1].response).resume();
  const message = [{ event: 'price', data: { padding: 'x'.repeat(8000) } }];
  for (let count = 0; count < 10_000 && streams[0].call.observed; count++) {
    for (const { call } of streams) call.next(message);
    await nextTurn();
  }
  expect(streams.map(({ call }) => call.observed)).toEqual([false, true]);
});

test('closing the app ends its streams cleanly', async () => {
  const { call, response } = await startOpening();
  call.next([]);
  const body = text(await response);
  await app.close();
  expect(await body).toContain('id: 0-0');
});

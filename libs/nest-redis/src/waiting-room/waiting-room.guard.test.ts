import { eventually, useRedis } from '@doorbuster/testing';
import { Controller, Module, Post } from '@nestjs/common';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Test } from '@nestjs/testing';
import { RedisModule } from '../redis.module.js';
import { WaitingRoom, WaitingRoomModule, WaitingRooms } from './index.js';

@Controller()
class TicketsController {
  @Post(':show')
  @WaitingRoom((request) => request.params.show)
  buy() {}
}

@Module({ controllers: [TicketsController] })
class FeatureModule {}

const server = useRedis('standalone');
let app;
afterEach(() => app?.close());

async function start(options) {
  const redis = RedisModule.forRoot({ client: server.connect(), onError: () => {} });
  const imports = [redis, WaitingRoomModule.forRoot(options), FeatureModule];
  const module = await Test.createTestingModule({ imports }).compile();
  app = await module.createNestApplication(new FastifyAdapter()).init();
}

const buy = (user, url = '/concert') => app.inject({ method: 'POST', url, headers: { user } });
const untilStatus = (status, ...request) =>
  eventually(async () => expect((await buy(...request)).statusCode).toBe(status));

test('callers wait in line until the module admits them', async () => {
  const room = { name: 'concert', opensAt: new Date(Date.now() + 3_600_000), perSecond: 100 };
  const onProgress = jest.fn();
  await start({
    rooms: async () => [{ ...room, capacity: () => 1 }],
    memberOf: (request) => request.headers.user,
    onProgress,
  });
  await untilStatus(401, '');
  await untilStatus(404, 'ann', '/opera');
  const early = await buy('ann');
  expect([early.statusCode, early.headers['retry-after']]).toEqual([429, '10']);

  room.opensAt = new Date(0);
  await untilStatus(201, 'ann');
  expect((await buy('bob')).json()).toMatchObject({ statusCode: 429, position: 1, ticket: 2 });
  await app.get(WaitingRooms).release('concert', 'ann');
  await untilStatus(201, 'bob');
  expect(onProgress).toHaveBeenCalledWith('concert', expect.objectContaining({ admitted: 1 }));

  const { statusCode, headers } = await server.whileFrozen(() => buy('bob'));
  expect([statusCode, headers['retry-after']]).toEqual([503, '1']);
});

test('wrong options stop the start', async () => {
  app = undefined;
  await expect(start({ rooms: [] })).rejects.toThrow(/needs the options memberOf/);
  const rooms = [{ name: 'concert', opensAt: '2030-01-01', perSecond: 1 }];
  await expect(start({ rooms, memberOf: () => 1 })).rejects.toThrow(/opensAt must be/);
});

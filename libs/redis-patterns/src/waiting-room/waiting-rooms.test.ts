import { randomUUID } from 'node:crypto';
import { eventually, useRedis } from '@doorbuster/testing';
import fc from 'fast-check';
import { failFast } from '../client/fail-fast.js';
import { WaitingRooms } from './waiting-rooms.js';

// Seeds the lottery.
jest.mock('node:crypto', () => {
  const { createHash, ...crypto } = jest.requireActual('node:crypto');
  let draws = 0;
  const randomInt = (max) =>
    createHash('sha256').update(`${draws++}`).digest().readUIntBE(0, 6) % max;
  return { ...crypto, createHash, randomInt };
});

const server = useRedis('cluster');
let redis, rooms;
beforeAll(() => {
  redis = server.connect({ keyPrefix: 'app:' });
  rooms = new WaitingRooms(failFast(redis, 60_000));
});

const FAST = { perSecond: 1_000_000, turnMs: 600_000 };
const closedRoom = () => ({ name: randomUUID(), opensAt: new Date(Date.now() + 3_600_000) });
const opened = (room = closedRoom()) => ({ ...room, opensAt: new Date(0) });
const range = (count) => Array.from({ length: count }, (_, index) => index);
const all = (members, call) => Promise.all(members.map(call));
const keysOf = async ({ name }) =>
  (await all(redis.nodes('master'), (node) => node.keys(`*${name}`))).map((keys) =>
    keys.map((key) => key.slice('app:'.length)),
  );

test('before the opening nobody is admitted, and nobody learns a position', async () => {
  const room = closedRoom();
  expect(await rooms.look(room, 'ann')).toBeNull();
  expect(await rooms.join(room, 'ann')).toEqual({
    state: 'waiting',
    opensInMs: expect.any(Number),
  });
  expect(await rooms.admit({ ...room, ...FAST })).toMatchObject({ waiting: 1, admitted: 0 });
  expect(await rooms.isAdmitted(room.name, 'ann')).toBe(false);
});

test('over many draws, a bot that joins first and keeps asking has the chance of anyone else', async () => {
  const [DRAWS, MEMBERS] = [600, 6];
  const timesAt = range(MEMBERS).map(() => Array(MEMBERS).fill(0));
  await all(range(DRAWS), async () => {
    const room = closedRoom();
    for (const member of range(MEMBERS)) await all([member, 0, 0], (id) => rooms.join(room, id));
    const places = await all(range(MEMBERS), (member) => rooms.join(opened(room), member));
    places.forEach(({ position }, member) => timesAt[member][position - 1]++);
  });
  // With 5 degrees of freedom, a fair draw exceeds 20.5 once in a thousand times.
  const expected = DRAWS / MEMBERS;
  for (const counts of timesAt) {
    const chiSquare = counts.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
    expect(chiSquare).toBeLessThan(20.5);
  }
});

test('members are admitted in order and within the capacity, by any number of processes', async () => {
  const sizes = fc.record({ early: fc.nat(20), late: fc.nat(20) });
  const steps = fc.array(fc.record({ capacity: fc.nat(15), released: fc.nat(8) }), {
    minLength: 1,
  });
  const property = fc.asyncProperty(sizes, steps, async ({ early, late }, rounds) => {
    const closed = closedRoom();
    const [room, members] = [opened(closed), range(early + late)];
    for (const member of members) await rooms.join(member < early ? closed : room, member);
    const tickets = (await all(members, (id) => rooms.look(room, id))).map(({ ticket }) => ticket);
    expect(tickets.toSorted((a, b) => a - b)).toEqual(members.map((member) => member + 1));
    expect(tickets.slice(early)).toEqual(members.slice(early).map((member) => member + 1));

    let [admitted, released] = [0, 0];
    for (const step of rounds) {
      const admit = () => rooms.admit({ ...room, ...FAST, capacity: () => step.capacity });
      await all(range(3), admit);
      admitted = Math.min(members.length, Math.max(admitted, released + step.capacity));
      expect(await admit()).toMatchObject({ admitted, holding: admitted - released });
      expect(await all(members, (member) => rooms.join(room, member))).toMatchObject(
        tickets.map((ticket) =>
          ticket <= admitted ? { state: 'admitted' } : { ticket, position: ticket - admitted },
        ),
      );
      released = Math.min(admitted, released + step.released);
      const done = members.filter((member) => tickets[member] <= released);
      await all(done, (member) => rooms.release(room.name, member));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});

test('all processes together keep to the rate', async () => {
  const room = opened();
  await all(range(200), (member) => rooms.join(room, member));
  const startedAt = performance.now();
  let admitted;
  await eventually(async () => {
    await all(range(4), () => rooms.admit({ ...room, perSecond: 20 }));
    ({ admitted } = await rooms.admit({ ...room, perSecond: 20 }));
    expect(admitted).toBeGreaterThan(15);
  });
  expect(admitted).toBeLessThanOrEqual(11 + (20 * (performance.now() - startedAt)) / 1000);
});

test('an unused turn expires, the next member gets it, and its owner can only join at the back', async () => {
  const room = { ...opened(), ...FAST, capacity: () => 1 };
  for (const member of ['ann', 'bob', 'cy']) await rooms.join(room, member);
  await rooms.admit({ ...room, turnMs: 20 });
  await eventually(async () => expect(await rooms.look(room, 'ann')).toEqual({ state: 'expired' }));
  await rooms.endTurn(room.name, 'ann', 600_000);
  await rooms.admit(room);
  expect(await all(['ann', 'bob'], (id) => rooms.isAdmitted(room.name, id))).toEqual([false, true]);
  expect(await rooms.join(room, 'ann')).toEqual({ state: 'waiting', position: 2, ticket: 4 });
});

test('a room spreads over the shards, is bounded, expires, and can be freed', async () => {
  const small = new WaitingRooms(failFast(redis, 60_000), { maxWaiting: 120 });
  const room = opened();
  const places = await all(range(1000), (member) => small.join(room, `{tag}${member}`));
  expect(places.filter(({ state }) => state === 'waiting')).toHaveLength(120);
  expect(places.filter(({ state }) => state === 'full')).toHaveLength(880);
  expect((await keysOf(room)).map((keys) => keys.length)).toEqual([4, 4, 4]);

  const { epoch } = await small.admit({ ...room, ...FAST, capacity: () => 60 });
  const partitionKeys = async () => (await keysOf(room)).flat().filter((key) => key.includes('{'));
  for (const key of await partitionKeys()) expect(await redis.pttl(key)).toBeGreaterThan(600_000);
  await small.clear(room.name);
  expect(await partitionKeys()).toEqual([]);
  await eventually(async () => {
    await small.clear(room.name);
    expect((await small.admit({ ...room, ...FAST })).epoch).not.toBe(epoch);
  });
});

test('a member that is admitted while its position is counted gets a ticket that is reached', async () => {
  const room = opened();
  await rooms.join(room, 'ann');
  jest.spyOn(rooms.positions, 'find').mockImplementationOnce(async (...args) => {
    await eventually(async () =>
      expect((await rooms.admit({ ...room, ...FAST })).admitted).toBe(1),
    );
    return rooms.positions.find(...args);
  });
  expect(await rooms.look(room, 'ann')).toEqual({ state: 'waiting', position: 1, ticket: 1 });
});

test('the line lives until after the opening, also when the opening moves', async () => {
  const room = closedRoom();
  await rooms.join(room, 'ann');
  const [line] = (await keysOf(room)).flat();
  expect(await redis.pttl(line)).toBeGreaterThan(3_600_000);
  await rooms.admit({ ...room, ...FAST, opensAt: new Date(Date.now() + 36_000_000) });
  expect(await redis.pttl(line)).toBeGreaterThan(36_000_000);
  await rooms.admit({ ...opened(room), perSecond: 1, capacity: () => 0 });
  expect(await redis.pttl(line)).toBeLessThan(3_600_000);
});

test('bad arguments name their fault', async () => {
  await expect(rooms.join({ name: 'a', opensAt: '2030' }, 1)).rejects.toThrow(/opensAt must be/);
  await expect(rooms.join(opened(), undefined)).rejects.toThrow(/A member must be/);
  await expect(rooms.admit({ ...opened(), perSecond: 0 })).rejects.toThrow(/perSecond must be/);
  const room = { ...opened(), ...FAST, capacity: () => null };
  await rooms.join(room, 'ann');
  await expect(rooms.admit(room)).rejects.toThrow(/capacity must return a number/);
});

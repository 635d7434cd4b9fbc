import { check } from './check.js';
import { fault, flood, goodHistory, LIMIT, LINES, op, order, read } from './sample-history.js';

/** Lists are added to the good history. A function edits it. */
function judge(change) {
  const history = goodHistory();
  if (typeof change === 'function') change(history, history.books.orders[0]);
  else for (const [list, items] of Object.entries(change)) history[list].push(...items);
  return check(history);
}
const broken = (change) =>
  judge(change)
    .checks.filter((of) => of.breaches > 0)
    .map((of) => of.check);

const T = 20_000;
const session = { account: 1, session: 1 };
const slow = (ms, status = 200) =>
  op('list-orders', T, status, { endedAt: T + ms, body: { items: [] } });
const failedRead = op('read', T, 503, { productId: 1, retryAfter: '1' });
const lateRead = { ...failedRead, endedAt: T + 1800 };
const probe = (at, status, slot) => op('probe', at, status, { slot, retryAfter: '1' });
const around = [T - 1000, T + 5000];
const stateAway = fault('freeze', 'state cluster', around, { awayUntil: around[1] });
const atOther = (sent) => ({ ...sent, gateway: 'gateway-2' });
const twin = (rest) => (history, first) => {
  history.books.orders.push({ ...first, id: 2, ...rest });
  history.books.stock[0].available -= 2;
  history.ops.push(order(40, 503, { key: 'b', retryAfter: '1' }));
};

/** Makes the good history's order of 2 units one in a drop, and then applies `change`. */
const inDrop = (change) => (history, first) => {
  const refused = (code) => order(T, 409, { key: code, body: { code } });
  const join = op('join', 21, 200, { account: 1, body: { state: 'admitted' } });
  history.drop = { productId: 1, perAccountLimit: 2 };
  history.ops.unshift(join, refused('limit-reached'), refused('not-admitted'));
  change(history, first, join);
};
const second = twin({ key: 'b', cartRevision: null });

test('a good history passes', () => {
  expect(judge({})).toMatchObject({ passed: true, breaches: [] });
});

// prettier-ignore
test.each([
  ['1', 'an oversold product', (h) => { h.supplied[0].units = 1; h.books.stock[0].available = -1; }],
  ['1', 'a stranded unit', (h) => { h.books.stock[0].available = 7; }],
  ['2', 'a lost order', { ops: [order(T, 201, { key: 'b', body: { id: 2 } })] }],
  ['2', 'an order that never finishes', (h, first) => { first.status = h.heard[0].status = 'reserved'; }],
  ['2', 'two final states', { heard: [{ id: 1, account: 1, status: 'declined' }] }],
  ['3', 'two orders for a key', twin({ cartRevision: null })],
  ['3', 'two orders for a cart', twin({ key: 'b' })],
  ['3', 'an order that nobody asked for', twin({ key: 'c', cartRevision: null })],
  ['3', 'two charges', (_, first) => { first.charges.push(first.charges[0]); }],
  ['3', 'no charge', (_, first) => { first.charges = []; }],
  ['3', 'a price that was not seen', (h) => { for (const o of h.ops) o.lines &&= [{ ...LINES[0], priceCents: 40 }]; }],
  ['3', 'a known key that is refused', { ops: [order(T, 409)] }],
  ['3', "another key's order", { ops: [order(T, 201, { key: 'b' })] }],
  ['4', 'an old read', { ops: [read(10_101, 1)] }],
  ['4', 'an old read, with trouble in the other cluster', { ops: [read(10_200, 1)], faults: [fault('freeze', 'state primary', [9000, T])] }],
  ['4', 'an old read, long after a lost message', { ops: [read(11_001, 1)], faults: [fault('drop-connections', 'cache cluster', [9900, 9990])] }],
  ['4', 'an old read, with another cache node unavailable', { ops: [read(11_001, 1)], faults: [fault('freeze', 'cache primary', [9000, T], { slots: [] })] }],
  ['4', "an old read, long after its node's return", { ops: [read(T + 1001, 1)], faults: [fault('freeze', 'cache primary', [9000, T])] }],
  ['4', 'an old read that the client was slow to send', { ops: [read(10_300, 1)], stalls: [{ who: 'client', from: 10_000, to: 10_250 }] }],
  ['5', 'no limit at all after a wipe', { ops: [...flood(T, 3 * LIMIT + 1)], faults: [fault('wipe', 'state cluster', around)] }],
  ['5', 'one request too many', { ops: flood(T, LIMIT + 1) }],
  ['5', 'one too many, with another shard unavailable', { ops: flood(T, LIMIT + 1), faults: [{ ...stateAway, slots: [] }] }],
  ['5', 'one too many in a slot move', { ops: flood(T, LIMIT + 1), faults: [fault('move-slots', 'state primary', around)] }],
  ['5', 'a refusal below 90%', { ops: flood(T, 8) }],
  ['5', 'a gateway that forgets the limit in an outage', { ops: flood(T, LIMIT + 1), faults: [stateAway] }],
  ['5', 'a sign-in that nobody counted', { ops: [op('sign-in', T, 200)], faults: [stateAway] }],
  ['6', 'a session without an expiry', { immortalKeys: ['session:{1}:x'] }],
  ['6', 'a session that a failover brings back', { ops: [op('read-cart', T, 200, session)], faults: [fault('kill', 'state primary', [600, 700])] }],
  ['7', 'a late reply', { ops: [slow(2001)] }],
  ['7', 'a late reply, with a store frozen', { ops: [slow(2001)], faults: [fault('freeze', 'postgres', around)] }],
  ['7', 'a late reply, with the other gateway stalled', { ops: [slow(2500)], stalls: [{ who: 'gateway-2', from: T, to: T + 900 }] }],
  ['7', 'a late reply, with two stalls at one time', { ops: [slow(2500)], stalls: ['client', 'gateway-1'].map((who) => ({ who, from: T, to: T + 400 })) }],
  ['7', 'no reply', { ops: [op('me', T)] }],
  ['7', 'a 500', { ops: [op('me', T, 500)] }],
  ['7', 'a 503 without Retry-After', { ops: [op('me', T, 503)] }],
  ['7', 'a process that dies with Postgres', { exits: [{ member: 'auth-1', at: T }], faults: [fault('kill', 'postgres', around)] }],
  ['7', 'a process that does not recover', { faults: [fault('kill', 'auth', around, { trouble: 'Waited' })] }],
  ['7', 'a shop that does not recover', (h) => { h.ops.pop(); }],
  ['7', 'a shard that is never reached again', { ops: [probe(T, 401, 5), probe(90_001, 503, 5)] }],
  ['7', 'a shop that nobody can sign in to again', (h) => { h.ops = h.ops.filter((o) => o.kind !== 'sign-in' || o.sentAt < T); }],
  ['7', 'a failed read, with one of two catalogs unavailable', { ops: [failedRead], faults: [fault('kill', 'catalog', around)] }],
  ['7', 'a failed read, with one node unavailable', { ops: [failedRead], faults: [fault('kill', 'cache primary', around)] }],
  ['7', 'a failed read, with one cluster unavailable', { ops: [failedRead], faults: [stateAway] }],
  ['7', 'a read that timed out at a gateway that mostly ran', { ops: [lateRead], stalls: [{ who: 'gateway-1', from: T, to: T + 800 }] }],
  ['8', "another's order", { ops: [op('read-order', T, 200, { account: 2, body: { id: 1, status: 'confirmed' } })] }],
  ['8', "another's event", { heard: [{ id: 1, account: 2, status: 'confirmed' }] }],
  ['8', "another's cart", { ops: [op('read-cart', T, 200, { account: 2, body: { items: LINES } })] }],
  ['8', 'a made-up session', { ops: [probe(T, 200, 5), probe(90_001, 401, 5)] }],
  ['8', 'forged rights', { ops: [op('trespass', T, 200)] }],
  ['10', 'an order above the limit', inDrop((h) => { h.drop.perAccountLimit = 1; })],
  ['10', 'two orders that pass the limit together', inDrop(second)],
  ['10', 'an order from an account that still waits', inDrop((_, __, join) => { join.body.state = 'waiting'; })],
  ['10', "an order in another account's turn", inDrop((_, __, join) => { join.account = 2; })],
  ['10', 'an order before the turn', inDrop((_, __, join) => { join.sentAt = join.endedAt = 95_000; })],
  ['failover', 'a slow failover', { ops: [probe(T + 7000, 401, 5), probe(90_001, 401, 5)], faults: [fault('kill', 'state primary', [T, T + 9000])] }],
  ['audit', 'a finding of the audit', (h) => { h.books.audit.push({ rule: 'sales-add-up', detail: '' }); }],
  ['progress', 'a shop that hardly answers', { ops: Array(100).fill(op('me', T, 503, { retryAfter: '1' })) }],
  ['progress', 'no order during the faults', (h) => { h.ops = h.ops.filter((o) => o.kind !== 'order' || o.sentAt > T); }],
  ['progress', 'a limit that was never reached', inDrop((h) => { h.ops.splice(1, 1); })],
  ['progress', 'a line that nobody tried to jump', inDrop((h) => { h.ops.splice(2, 1); })],
  ['progress', 'no fault', (h) => { h.faults = h.exits = []; }],
])('check %s, and no other, catches %s', (name, _, change) => {
  expect(broken(change)).toEqual([name]);
  expect(judge(change).passed).toBe(false);
});

// prettier-ignore
test.each([
  ['an order that was answered 503', twin({ key: 'b', cartRevision: null })],
  ["a drop's whole limit", inDrop(() => {})],
  ["a drop's limit again, after a decline", inDrop((h, first) => {
    second(h, { ...first, status: 'declined', charges: [{ amountCents: 100, outcome: 'declined' }] });
    h.books.stock[0].available += 2;
  })],
  ['an old read within 100 ms', { ops: [read(10_100, 1)] }],
  ['an old read at a gateway that had no CPU', { ops: [read(10_300, 1)], stalls: [{ who: 'gateway-1', from: 10_000, to: 10_250 }] }],
  ['an old read within 1 s of a lost message', { ops: [read(11_000, 1)], faults: [fault('drop-connections', 'cache cluster', [9900, 9990])] }],
  ["an old read within 1 s of its node's return", { ops: [read(T + 1000, 1)], faults: [fault('freeze', 'cache primary', [9000, T])] }],
  ['a refusal at 90%', { ops: flood(T, 9) }],
  ['a limit for each gateway in an outage', { ops: [...flood(T, LIMIT), ...[...flood(T, LIMIT), ...goodHistory().ops.slice(-3)].map(atOther)], faults: [stateAway] }],
  ['a session that the loss of both copies brings back', { ops: [op('read-cart', T, 200, session)], faults: [fault('kill', 'state cluster', [600, 700])] }],
  ['a late reply from a frozen gateway', { ops: [slow(6900)], faults: [fault('freeze', 'gateway', around)] }],
  ['a late reply that the client slept through', { ops: [slow(2500)], stalls: [{ who: 'client', from: T + 1900, to: T + 2500 }] }],
  ['no reply from a dead gateway', { ops: [op('me', T)], faults: [fault('kill', 'gateway', around)] }],
  ['a read that timed out at a gateway that hardly ran', { ops: [lateRead], stalls: [{ who: 'gateway-1', from: T, to: T + 1000 }] }],
  ['a failed read without Postgres', { ops: [failedRead], faults: [fault('kill', 'postgres', around)] }],
])('the promises allow %s', (_, change) => {
  expect(judge(change).breaches).toEqual([]);
});

test('a failover gap ends with the first answer from that shard', () => {
  const { faults } = judge({
    faults: [fault('kill', 'state primary', [T, T + 9000], { slots: [[0, 99]] })],
    ops: [
      probe(T - 1, 401, 5),
      probe(T + 9, 401, 100),
      probe(T + 99, 503, 5),
      probe(T + 4195, 401, 5),
    ],
  });
  expect(faults.map((of) => of.failoverGapSeconds)).toEqual([undefined, 4.2]);
});

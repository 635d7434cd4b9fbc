import { failedClaims } from '@doorbuster/lab-runner';
import { judge } from './verdict.js';

const options = { stock: 100, limit: 2, people: 3000, noShows: 5, botAccounts: 1 };
const sale = { unitsSold: 100, failedRequests: 0, breaches: 0 };
const shared = { ...sale, mostUnits: 2, accountsServed: 66, peopleServed: 65, botUnits: 2 };
const draw = { earlyShare: 0.5, botShare: 1 / 66, unitsWithoutTurn: 0, refusedOrders: 1 };
const good = {
  noRules: { ...sale, botUnits: 100 },
  limitOnly: shared,
  waitingRoom: { ...shared, ...draw },
};
const failed = (variant, change, changedOptions) =>
  failedClaims((runs) => judge(runs, { ...options, ...changedOptions }), good, variant, change);

test.each([
  ['the bot wins', {}],
  ['the bot loses', { botUnits: 0, botShare: 0 }],
  ['early joiners are lucky', { earlyShare: 0.75 }],
  ['a bot with many accounts is lucky', { botShare: 0.5 }, { botAccounts: 1000 }],
  ['one person wins, and the bot gets the rest', { peopleServed: 1, earlyShare: 1 }],
])('a fair draw passes when %s', (_, change, changedOptions = {}) => {
  expect(failed('waitingRoom', change, changedOptions)).toEqual([]);
});

test.each([
  ['noRules', { botUnits: 2 }, /bot's number/],
  ['noRules', { unitsSold: 101 }, /units sold/],
  ['limitOnly', { botUnits: 0 }, /bot's number/],
  ['limitOnly', { mostUnits: 3 }, /one account/],
  ['waitingRoom', { mostUnits: 3 }, /one account/],
  ['waitingRoom', { unitsSold: 99 }, /units sold/],
  ['waitingRoom', { accountsServed: 49 }, /accounts served/],
  ['waitingRoom', { unitsWithoutTurn: 1 }, /without a turn/],
  ['waitingRoom', { refusedOrders: 2800 }, /refused/],
  ['waitingRoom', { earlyShare: 1 }, /early half/],
  ['waitingRoom', { botShare: 0.9 }, /bot's share/, { botAccounts: 1000 }],
  ['limitOnly', { failedRequests: 1 }, /failed/],
  ['waitingRoom', { breaches: 1 }, /audit/],
])('%s fails with %j', (variant, change, claim, changedOptions = {}) => {
  expect(failed(variant, change, changedOptions)).toEqual([expect.stringMatching(claim)]);
});

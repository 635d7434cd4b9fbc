/** Every setting that can change while the shop runs. The defaults are the safe values. */
import { readRemedies, writeRemedies } from '@doorbuster/redis-patterns';
import {
  choiceSetting,
  numberSetting,
  remedySwitches,
  switchSetting,
  type Setting,
} from './setting-kinds.js';

export const settings = {
  ...remedySwitches(readRemedies),
  ...remedySwitches(writeRemedies),
  hotKeyRate: numberSetting(
    { min: 2, max: 1_000_000 },
    20,
    'Reads or writes per second, at one gateway, that make a key hot',
  ),

  browseLimit: numberSetting(
    { min: 1, max: 1_000_000_000 },
    6000,
    'Requests per minute for one client',
  ),
  browseWindow: choiceSetting(['fixed', 'sliding'], 'fixed', 'How that minute is counted'),
  signInLimit: numberSetting(
    { min: 1, max: 10_000 },
    20,
    'Sign-in attempts per minute for one account from one client',
  ),
  signInClientLimit: numberSetting(
    { min: 1, max: 100_000 },
    300,
    'Sign-ins and registrations per minute from one client, which may be a whole room',
  ),
  streamLimit: numberSetting(
    { min: 1, max: 1_000_000 },
    200,
    'Open event streams at one gateway for one client, which may be a whole room',
  ),
  underWayLimit: numberSetting(
    { min: 1, max: 100_000 },
    1000,
    'Requests in flight on one route of one gateway at which more are refused',
  ),

  productCache: switchSetting(true, 'Cache products in Redis; off sends every read to Postgres'),
  cacheTtlSeconds: numberSetting({ min: 1, max: 86_400 }, 600, 'How long Redis keeps a product'),
  ttlJitter: switchSetting(true, 'Cut each TTL by a random share, so that keys expire apart'),
  singleFlight: switchSetting(true, 'Readers in one process share one refill'),
  refillLock: switchSetting(true, 'Readers in other processes wait for that refill'),
  earlyRefresh: switchSetting(true, 'Reload a busy key shortly before it expires'),
  batchLoads: switchSetting(true, 'Products that are missed together are loaded by one query'),

  groupCommit: switchSetting(
    true,
    'Orders that arrive together share a transaction; off gives each its own',
  ),
  orderBacklogLimit: numberSetting(
    { min: 1, max: 1_000_000 },
    100_000,
    'Unpaid orders at which new ones are refused',
  ),
  waitingRoom: switchSetting(
    true,
    'An order in a drop needs an admission; off leaves only the opening time and the limit',
  ),
  dropTurnSeconds: numberSetting(
    { min: 1, max: 3600 },
    60,
    'How long an admitted shopper has to order',
  ),
  paymentDelayMs: numberSetting({ min: 0, max: 60_000 }, 0, 'How long a charge takes'),
  paymentDeclinePercent: numberSetting({ min: 0, max: 100 }, 0, 'Charges that are declined'),
  paymentTimeoutPercent: numberSetting(
    { min: 0, max: 100 },
    0,
    'Calls to payment that get no answer',
  ),
};

export type SettingName = keyof typeof settings;
export type Settings = {
  readonly [Name in SettingName]: (typeof settings)[Name] extends Setting<infer Value>
    ? Value
    : never;
};

export const settingNames = Object.keys(settings) as SettingName[];

/** Stored texts as values. What is missing, or no longer valid, takes its default. */
export function resolveSettings(stored: Readonly<Record<string, string>>): Settings {
  const entries = settingNames.map((name) => {
    const { schema, defaultText } = settings[name];
    return [name, schema.safeParse(stored[name]).data ?? schema.parse(defaultText)];
  });
  return Object.fromEntries(entries) as Settings;
}

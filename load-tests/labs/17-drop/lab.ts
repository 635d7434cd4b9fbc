import { audit } from '@doorbuster/audit';
import { formatFigure } from '@doorbuster/formatting';
import type { Lab, LabContext } from '@doorbuster/lab-runner';
import { setTicketDrop, setTicketStock, stockTicket } from '../../lib/sale/ticket.js';
import { signInShoppers } from '../../lib/sign-in-shoppers.js';
import { startBot } from './bot.js';
import { readBuyers, type Sessions } from './buyers.js';
import { DropApi } from './drop-api.js';
import { DropEvents } from './drop-events.js';
import { metrics, type Metrics } from './metrics.js';
import { options, type Options } from './options.js';
import { People } from './people.js';
import { judge, tell } from './verdict.js';

const HOUR_MS = 3_600_000;
/** The bot is already asking during this time, and every gateway learns of the opening. */
const COUNTDOWN_MS = 1000;
/** The quickest person clicks this long after the opening. A waiting page needs no click. */
const REACTION_MS = 1000;
/** The lab gives up if the line stands still for this much longer than a turn. */
const STALL_MS = 30_000;

export default {
  summary: 'People and a bot compete for a scarce product',
  options,
  variants: {
    noRules: { summary: 'The stock appears, and anyone can buy any amount' },
    limitOnly: { summary: 'An opening time and a limit per account' },
    waitingRoom: { summary: 'The same, and a shuffled line that admits a few at a time' },
  },
  headline: ['botUnits', 'peopleUnits', 'orderRequests'],
  metrics,
  judge,
  tell,

  prepare(context, options) {
    const { stock, limit, people, rate, noShows, turn, botAccounts, botRate } = options;
    if (people < 3 * stock) {
      throw new Error(`--people must be at least ${3 * stock}, so that the stock is scarce`);
    }
    if (limit > stock) throw new Error(`--limit must be at most --stock (${stock})`);
    return {
      scene: {
        Sale: `${formatFigure(stock)} units, a limit of ${limit}, and turns of ${turn} s`,
        People: `${formatFigure(people)}, at ${rate} per second; ${noShows}% never buy`,
        Bot: `comes first, and asks ${botRate} times per second; accounts: ${botAccounts}`,
      },
      measure: (variant) => measure(context, variant, options),
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(context: LabContext, variant: string, options: Options): Promise<Metrics> {
  const { stock, limit, turn } = options;
  const [hasDrop, hasLine] = [variant !== 'noRules', variant === 'waitingRoom'];
  await context.override({
    waitingRoom: hasLine ? 'on' : 'off',
    dropTurnSeconds: turn,
    paymentDeclinePercent: 0,
    paymentTimeoutPercent: 0,
  });
  context.progress('signing in');
  const sessions = await signIn(context, options);
  const productId = await stockTicket(context, hasDrop ? stock : 0);
  // The real opening is set later, when everyone has joined.
  if (hasDrop) await setTicketDrop(context, productId, { opensInMs: HOUR_MS, limit });

  const span = await context.measure('state');
  const api = new DropApi(context.shop, productId);
  const people = new People(context, api, sessions.people, options);
  const stopBot = await startBot(context, api, {
    tokens: sessions.bot,
    perSecond: options.botRate,
    wants: hasDrop ? limit : stock,
    joinsLine: hasLine,
  });
  if (hasLine) {
    context.progress('people are joining the line');
    await people.join();
  }

  context.progress('opening the sale');
  const opensAt = performance.now() + COUNTDOWN_MS;
  if (hasDrop) await setTicketDrop(context, productId, { opensInMs: COUNTDOWN_MS, limit });
  await context.sleep(Math.max(0, opensAt - performance.now()));
  if (!hasDrop) await setTicketStock(context, productId, stock);

  if (hasLine) {
    const line = new DropEvents(context, productId, 1000 * turn + STALL_MS);
    await line.until(({ state }) => state !== 'scheduled');
    await api.buyUpTo(sessions.queueJumper, 1);
    await people.buy(opensAt, line);
    // If the line has failed, this says why.
    await line.until(({ state }) => state === 'sold-out');
  } else {
    await context.sleep(REACTION_MS);
    await people.buy(opensAt);
  }
  const bot = await stopBot();
  const usage = await span.end();

  context.progress('waiting for the last charges, and auditing');
  const { breaches } = await audit(context.rig.auditUrl);
  for (const { rule, detail } of breaches) context.progress(`${rule}: ${detail}`);
  const orders = [...api.ordersBySecond.values()];
  const { waitsMs } = people;
  return {
    ...(await readBuyers(context, productId, sessions)),
    ...(!hasLine && { earlyShare: null }),
    medianWaitMs: waitsMs[waitsMs.length >> 1] ?? null,
    longestWaitMs: waitsMs.at(-1) ?? null,
    botRequests: bot.sent,
    orderRequests: orders.reduce((a, b) => a + b, 0),
    peakOrdersPerSecond: Math.max(0, ...orders),
    transactions: usage.queries(/FROM lock_stock\(/),
    refusedOrders: people.refusedOrders,
    retries: api.retries,
    failedRequests: people.failed + bot.failed,
    breaches: breaches.length,
  };
}

async function signIn(context: LabContext, { people, botAccounts }: Options): Promise<Sessions> {
  const tokens = await signInShoppers(context, people + botAccounts + 1);
  return { queueJumper: tokens.pop()!, bot: tokens.splice(people), people: tokens };
}

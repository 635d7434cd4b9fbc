import type { Check } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import {
  atLeast,
  atMost,
  checkEach,
  exactly,
  never,
  tellEach,
  type Runs,
} from '@doorbuster/lab-runner';
import type { Metrics } from './metrics.js';
import type { Options } from './options.js';

/** How often a fair draw may fail a check by bad luck. */
const BAD_LUCK = 1e-6;
/** On an overloaded machine people miss their turns, and the bot is late for the opening. */
const RACE = { kind: 'time' } as const;

export function judge(runs: Runs<Metrics>, options: Options): Check[] {
  const { stock, limit, people, noShows, botAccounts } = options;
  const sellsAll = (run: Metrics): Check =>
    exactly('the number of units sold', run.unitsSold, stock);
  const sharesAll = (run: Metrics): Check[] => [
    sellsAll(run),
    atMost('the most that one account got', run.mostUnits, limit),
    atLeast('the number of accounts served', run.accountsServed, Math.ceil(stock / limit)),
  ];
  const botsFairShare = botAccounts / (botAccounts + people * (1 - noShows / 100));

  return [
    ...checkEach(runs, {
      noRules: (run) => [
        sellsAll(run),
        atLeast("the bot's number of units", run.botUnits, Math.ceil(stock / 2), RACE),
      ],
      limitOnly: (run) => [
        ...sharesAll(run),
        atLeast("the bot's number of units", run.botUnits, limit, RACE),
      ],
      waitingRoom: (run) => [
        ...sharesAll(run),
        exactly('the number of units sold without a turn', run.unitsWithoutTurn, 0),
        atMost("the number of people's orders refused", run.refusedOrders, stock),
        ...isLikely("the early half's share", run.earlyShare, 0.5, run.peopleServed),
        ...isLikely("the bot's share", run.botShare, botsFairShare, run.accountsServed),
      ],
    }),
    never('No request failed', runs, (run) => run.failedRequests),
    never('The audit found no violation', runs, (run) => run.breaches),
  ];
}

/**
 * Checks that a group's share of the winners is one that a fair draw gives, by Hoeffding's
 * inequality. With few winners any share is plausible, and there is no check.
 */
function isLikely(what: string, found: number | null, fair: number, winners: number): Check[] {
  const most = fair + Math.sqrt(-Math.log(BAD_LUCK) / (2 * winners));
  return most < 1 ? [atMost(`${what} of the winners`, found, most, { ...RACE, unit: '%' })] : [];
}

export function tell(runs: Runs<Metrics>): string {
  return tellEach(
    runs,
    (run) =>
      `the bot got ${formatFigure(run.botUnits)} of ${formatFigure(run.unitsSold)} units, ` +
      `${formatFigure(run.peopleServed)} people got some, and checkout got ` +
      `${formatFigure(run.orderRequests)} order requests`,
  );
}

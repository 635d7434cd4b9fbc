import { numberSetting } from '@doorbuster/contracts';
import { crowdOptions, type ValuesOf } from '@doorbuster/lab-runner';

export const options = {
  stock: numberSetting({ min: 6, max: 5000 }, 100, 'Units on sale'),
  limit: numberSetting({ min: 1, max: 100 }, 2, 'Units that one account may buy'),
  people: numberSetting({ min: 20, max: 20_000 }, 3000, 'People, with one account each'),
  rate: numberSetting({ min: 10, max: 2000 }, 300, 'People who arrive per second'),
  noShows: numberSetting({ min: 0, max: 50 }, 5, 'Percentage of people who join and never buy'),
  turn: numberSetting({ min: 1, max: 120 }, 15, 'Seconds that an admitted shopper has to order'),
  botAccounts: numberSetting({ min: 1, max: 1000 }, 1, 'Accounts that the bot has'),
  botRate: numberSetting({ min: 1, max: 1000 }, 100, 'Requests per second from the bot'),
  seed: crowdOptions.seed,
};
export type Options = ValuesOf<typeof options>;

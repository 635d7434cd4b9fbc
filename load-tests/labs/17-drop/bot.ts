/** The bot is there first, and asks at a steady rate with each of its accounts in turn. */
import { inParallel, sendSteadily, type LabContext, type Sent } from '@doorbuster/lab-runner';
import { ShopIsBusy, type DropApi } from './drop-api.js';

export interface BotPlan {
  tokens: string[];
  perSecond: number;
  /** The units that each order asks for. */
  wants: number;
  joinsLine: boolean;
}

/** Returns the function that stops it. */
export async function startBot(
  context: LabContext,
  api: DropApi,
  { tokens, perSecond, wants, joinsLine }: BotPlan,
): Promise<() => Promise<Sent>> {
  const atLimit = new Set<string>();
  // It sends each request once, because retries would add to its rate.
  const tryToBuy = async (token: string): Promise<void> => {
    if (joinsLine && ((await api.join(token, 1)).state !== 'admitted' || atLimit.has(token)))
      return;
    if ((await api.buyUpTo(token, wants, 1)).code === 'limit-reached') atLimit.add(token);
  };
  const ask = (index: number): Promise<void> =>
    tryToBuy(tokens[index % tokens.length]!).catch((error: unknown) => {
      if (!(error instanceof ShopIsBusy)) throw error;
    });
  if (joinsLine) await inParallel(tokens, (token) => api.join(token));

  const { signal, shortfalls } = context;
  const stopping = new AbortController();
  const asking = sendSteadily({ signal, shortfalls, released: stopping.signal }, perSecond, 0, ask);
  const stop = (): Promise<Sent> => {
    stopping.abort();
    return asking;
  };
  context.defer(stop);
  return stop;
}

import { setTimeout as sleep } from 'node:timers/promises';

const BATCH = 200;
const PAUSE_MS = 20;

/** Calls `send` with 0, 1, 2 and so on, in batches, until `work` has ended. */
export async function whileSending<Result>(
  send: (index: number) => Promise<unknown>,
  work: () => Promise<Result>,
): Promise<Result> {
  let [isGoing, sent] = [true, 0];
  const sending = async (): Promise<void> => {
    while (isGoing) {
      await Promise.all(Array.from({ length: BATCH }, () => send(sent++)));
      await sleep(PAUSE_MS);
    }
  };
  const [, result] = await Promise.all([sending(), work().finally(() => (isGoing = false))]);
  return result;
}

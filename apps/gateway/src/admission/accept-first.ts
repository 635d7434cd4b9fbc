/**
 * Lets waiting connections in before more requests are started.
 *
 * Node accepts one connection in each turn of its event loop. In a crowd a turn serves hundreds of
 * requests and takes 100 ms, so ten newcomers a second get in, and the rest wait in the kernel with
 * neither an answer nor a 503. Here, requests are held back for as long as each turn brings another
 * connection. Such turns are short, so thousands get in each second.
 */
import type { IncomingMessage, Server } from 'node:http';
import { wrapListener } from '@doorbuster/service-kit';

/** Then the held requests have their turn, however many connections still wait. */
const HOLD_AT_MOST_MS = 250;

const heldSince = new WeakMap<IncomingMessage, number>();

/** How long ago the request was held back, or 0 if it was not. That counts against its deadline. */
export function heldForMs(request: IncomingMessage): number {
  const since = heldSince.get(request);
  return since === undefined ? 0 : performance.now() - since;
}

/** Call it after whatever else wraps the server's listener. */
export function acceptFirst(server: Server): void {
  let held: (() => void)[] | undefined;
  let accepted = false;

  // The time counts from the end of the first turn, which may be a long one.
  const afterTurn = (releaseAt = performance.now() + HOLD_AT_MOST_MS): void => {
    const moreMayWait = accepted && performance.now() < releaseAt;
    accepted = false;
    if (moreMayWait) return void setImmediate(afterTurn, releaseAt);
    const due = held!;
    held = undefined;
    for (const release of due) release();
  };

  server.on('connection', () => {
    accepted = true;
    if (held) return;
    held = [];
    setImmediate(afterTurn);
  });
  wrapListener(server, (serve) => (request, response) => {
    if (!held) return serve(request, response);
    held.push(() => request.destroyed || serve(request, response));
    heldSince.set(request, performance.now());
  });
}

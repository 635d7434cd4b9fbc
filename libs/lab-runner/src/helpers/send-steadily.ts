import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { formatFigure } from '@doorbuster/formatting';
import type { LabContext } from '../context/context.js';

/** Calls that start this late form a burst, and no longer represent the requested rate. */
const TOO_LATE_MS = 1000;
/** A sender that is behind pauses this often, or it would never see a reply, a release or an abort. */
const YIELD_EVERY_MS = 50;

export interface Sent {
  sent: number;
  failed: number;
  p50Ms: number | null;
  p99Ms: number | null;
}

/**
 * An open-loop load generator for load that k6 cannot send, such as Redis commands. Each call
 * starts on time, however slow the earlier calls are. Its latency counts from its planned time, so
 * a sender that falls behind hides no wait (coordinated omission). It never throws: an abort ends
 * it early. While a variant is held, it continues until the release.
 */
export async function sendSteadily(
  { signal, released, shortfalls }: Pick<LabContext, 'signal' | 'released' | 'shortfalls'>,
  rate: number,
  seconds: number,
  send: (index: number) => Promise<unknown>,
): Promise<Sent> {
  const times: number[] = [];
  const inFlight = new Set<Promise<unknown>>();
  const startedAt = performance.now();
  let sent = 0;
  let late = 0;
  let yieldedAt = startedAt;
  const isDue = (): boolean => (released ? !released.aborted : sent < rate * seconds);
  for (; isDue() && !signal.aborted; sent++) {
    const dueAt = startedAt + (sent * 1000) / rate;
    const earlyMs = dueAt - performance.now();
    if (earlyMs > 0 || performance.now() - yieldedAt > YIELD_EVERY_MS) {
      await (earlyMs > 0 ? sleep(earlyMs) : setImmediate());
      yieldedAt = performance.now();
    }
    const sentAt = performance.now();
    if (sentAt - dueAt > TOO_LATE_MS) late++;
    const call: Promise<unknown> = send(sent)
      .then(
        // A timer can fire slightly early.
        () => times.push(performance.now() - Math.min(dueAt, sentAt)),
        () => undefined,
      )
      .finally(() => inFlight.delete(call));
    inFlight.add(call);
  }
  if (late > 0) shortfalls.push(`${formatFigure(late)} calls started over a second late`);
  await Promise.all(inFlight);
  times.sort((a, b) => a - b);
  const percentile = (share: number): number | null =>
    times[Math.floor(times.length * share)] ?? null;
  return { sent, failed: sent - times.length, p50Ms: percentile(0.5), p99Ms: percentile(0.99) };
}

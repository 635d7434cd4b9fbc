/** The number of requests in each second, in order of time, and what follows from that. */
import type { Span, Spool } from './spool.js';

/** 48 days, which take 16 MB. A longer log is counted one such window after another. */
const WINDOW_SECONDS = 2 ** 22;
/** The steps in which a log may give its times. A spreadsheet often drops the seconds. */
const RESOLUTIONS = [86_400, 3600, 60, 1];

export const STRETCH_SECONDS = 60;
export const MIN_STRETCH_REQUESTS = 2000;

export type Busy = Span & { requests: number };

export interface Rates {
  /** In seconds. Every time in the log is a multiple of it. */
  resolution: number;
  peak: { second: number; requests: number };
  /** The busiest minute. If that has too few requests, the shortest span that has enough. */
  stretch: Busy;
}

export function findRates(
  spool: Spool,
  total: number,
  onSecond?: (second: number, requests: number) => void,
): Rates {
  const enough = Math.min(total, MIN_STRETCH_REQUESTS);
  const lengthOf = ({ first, last }: Span): number => Math.max(last - first + 1, STRETCH_SECONDS);
  let resolution = 0;
  let peak = { second: 0, requests: 0 };
  let stretch: Busy = { first: 0, last: Infinity, requests: 0 };
  const recent: Rates['peak'][] = [];
  let recentRequests = 0;

  forEachSecond(spool, (second, requests) => {
    onSecond?.(second, requests);
    while (second % RESOLUTIONS[resolution]! !== 0) resolution++;
    if (requests > peak.requests) peak = { second, requests };

    recent.push({ second, requests });
    recentRequests += requests;
    while (
      second - recent[0]!.second >= STRETCH_SECONDS &&
      recentRequests - recent[0]!.requests >= enough
    ) {
      recentRequests -= recent.shift()!.requests;
    }
    if (recentRequests < enough) return;
    const found = { first: recent[0]!.second, last: second, requests: recentRequests };
    const gain = lengthOf(stretch) - lengthOf(found) || found.requests - stretch.requests;
    if (gain > 0) stretch = found;
  });
  // One time alone says nothing about the steps between times.
  return { resolution: spool.first === spool.last ? 1 : RESOLUTIONS[resolution]!, peak, stretch };
}

/** Leaves out the seconds without a request. */
function forEachSecond(spool: Spool, visit: (second: number, requests: number) => void): void {
  const counts = new Uint32Array(Math.min(WINDOW_SECONDS, spool.last - spool.first + 1));
  const used = new Uint32Array(counts.length);
  for (let next = spool.first; next < Infinity;) {
    const first = next;
    let usedCount = 0;
    next = spool.scan({ first, last: first + counts.length - 1 }, (second) => {
      if (counts[second - first]!++ === 0) used[usedCount++] = second - first;
    });
    for (const offset of used.subarray(0, usedCount).sort()) {
      visit(first + offset, counts[offset]!);
      counts[offset] = 0;
    }
  }
}

import { MAX_EXCERPT_REQUESTS, type LogExcerpt } from '@doorbuster/contracts';
import type { Log } from './read-log.js';
import { findRates } from './seconds.js';
import { takeStretch } from './stretch.js';

/** What a lab gets of a log: numbers alone, so that none of its text can reach a saved run. */
export function excerptOf({ requests }: Log): LogExcerpt {
  const { times, keys } = requests;
  if (times.isEmpty) {
    throw new Error('it has no times, so it cannot be replayed. Name their column with --time');
  }
  const stretch = takeStretch(requests, findRates(times, keys.total), MAX_EXCERPT_REQUESTS);
  const { from, seconds, sample } = stretch;
  return { from, seconds, requests: stretch.requests, sample };
}

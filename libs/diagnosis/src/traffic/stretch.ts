/** Takes the requests of a log's busiest stretch out of its spool, in order of time. */
import type { LogExcerpt } from '@doorbuster/contracts';
import { byFrequency } from './by-frequency.js';
import { sampler, seededRandom } from './random.js';
import type { Requests } from './requests.js';
import type { Rates } from './seconds.js';

export interface Stretch extends LogExcerpt {
  /** The counter's id of the key at each rank. */
  ids: number[];
}

export function takeStretch(
  { times }: Requests,
  { stretch, resolution }: Rates,
  maxRequests: number,
): Stretch {
  const random = seededRandom();
  const isChosen = sampler(maxRequests, stretch.requests, random);
  const chosen: { at: number; id: number }[] = [];
  times.scan(stretch, (second, id) => {
    // The order of the lines within a second means nothing, so each gets a random moment in it.
    if (isChosen()) chosen.push({ at: second - stretch.first + random() * resolution, id });
  });
  const ids = byFrequency(chosen.map(({ id }) => id));
  const ranks = new Map(ids.map((id, rank) => [id, rank]));
  return {
    from: stretch.first,
    seconds: stretch.last - stretch.first + resolution,
    requests: stretch.requests,
    sample: chosen.sort((a, b) => a.at - b.at).map(({ at, id }) => ({ at, rank: ranks.get(id)! })),
    ids,
  };
}

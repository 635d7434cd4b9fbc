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
  const sample: Stretch['sample'] = [];
  const sampleIds: number[] = [];
  times.scan(stretch, (second, id) => {
    if (!isChosen()) return;
    // The order of the lines within a second means nothing, so each gets a random moment in it.
    sample.push({ at: second - stretch.first + random() * resolution, rank: 0 });
    sampleIds.push(id);
  });
  const ids = byFrequency(sampleIds);
  const ranks = new Map<number, number>();
  ids.forEach((id, rank) => ranks.set(id, rank));
  sample.forEach((request, index) => (request.rank = ranks.get(sampleIds[index]!)!));
  return {
    from: stretch.first,
    seconds: stretch.last - stretch.first + resolution,
    requests: stretch.requests,
    sample: sample.sort((a, b) => a.at - b.at),
    ids,
  };
}

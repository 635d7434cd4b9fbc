/** Divides a log into periods of a round length, and finds the busiest key of each. */
import { byFrequency } from './by-frequency.js';
import { sampler, seededRandom } from './random.js';
import type { Spool } from './spool.js';

const MAX_PERIODS = 12;
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const LENGTHS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365, 1825, 7300].map((count) => count * DAY),
].sort((a, b) => a - b);
/** The busiest key is chosen from this many requests of a period, and then counted in all. */
const SAMPLE_SIZE = 10_000;

export interface Period {
  first: number;
  requests: number;
  peak: number;
  topId: number;
  topCount: number;
}

export class Periods {
  readonly seconds: number;
  private readonly first: number;
  private readonly all: Period[];

  constructor(private readonly spool: Spool) {
    const countOf = (length: number): number =>
      Math.floor(spool.last / length) - Math.floor(spool.first / length) + 1;
    this.seconds = LENGTHS.find((length) => countOf(length) <= MAX_PERIODS)!;
    this.first = spool.first - (spool.first % this.seconds);
    this.all = Array.from({ length: countOf(this.seconds) }, (_, index) => ({
      first: this.first + index * this.seconds,
      ...{ requests: 0, peak: 0, topId: 0, topCount: 0 },
    }));
  }

  addSecond(second: number, requests: number): void {
    const period = this.all[this.indexOf(second)]!;
    period.requests += requests;
    period.peak = Math.max(period.peak, requests);
  }

  /** Call it after all seconds are added. It leaves out the periods without a request. */
  withTopKeys(): Period[] {
    const { all, spool } = this;
    const random = seededRandom();
    const isChosen = all.map(({ requests }) => sampler(SAMPLE_SIZE, requests, random));
    const samples = all.map((): number[] => []);
    spool.scan(spool, (second, id) => {
      const index = this.indexOf(second);
      if (isChosen[index]!()) samples[index]!.push(id);
    });
    all.forEach((period, index) => (period.topId = byFrequency(samples[index]!)[0] ?? 0));
    spool.scan(spool, (second, id) => {
      const period = all[this.indexOf(second)]!;
      if (id === period.topId) period.topCount += 1;
    });
    return all.filter(({ requests }) => requests > 0);
  }

  private indexOf(second: number): number {
    return Math.floor((second - this.first) / this.seconds);
  }
}

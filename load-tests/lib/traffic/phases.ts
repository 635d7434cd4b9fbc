/**
 * Expands a traffic file into visits. Visit n is a pure function of the plan and n. Both k6 and
 * Node run this file.
 */
import { randomAt, tailProduct, wantsCelebrity, type Crowd } from './crowd.ts';
import { tripOf, type Journey, type Trip } from './journeys.ts';

export interface Phase {
  name: string;
  seconds: number;
  /** Visits that start per second, at its start and at its end. */
  rate: { from: number; to: number };
  /** The last `seconds` of every period have this rate instead. */
  burst?: { rate: number; seconds: number; everySeconds: number };
  hot: number[];
  share: number;
  /** If given, the hot products take turns. */
  moveEverySeconds?: number;
  /** The other visits browse. `journeys` has the share of each of the plan's journeys. */
  mix: { buy: number; reprice: number; journeys?: number[] };
  /** From a log: the products to read in each second. They replace the rate and the crowd. */
  replay?: number[][];
}

export interface Plan extends Omit<Crowd, 'share'> {
  phases: Phase[];
  journeys?: Journey[];
  stock?: StockLimit[];
}

/** A product's units at the start of the run. */
export type StockLimit = { productId: number; units: number };

export type Visit = {
  /** An index into the plan's phases. */
  phase: number;
} & (
  { action: 'browse' | 'buy' | 'reprice'; productId: number } | { action: 'journey'; trip: Trip }
);

/** The `stream` of a journey's first random choice. Those below it choose the visit. */
const FIRST_ROLL = 10;

/** The rate at the start and at the end of each second of a phase. */
export function ratesOf({ seconds, rate, burst, replay }: Phase): Phase['rate'][] {
  if (replay) return replay.map(({ length }) => ({ from: length, to: length }));
  const at = (second: number): number =>
    Math.round(rate.from + ((rate.to - rate.from) * second) / seconds);
  return Array.from({ length: seconds }, (_, second) =>
    burst && second % burst.everySeconds >= burst.everySeconds - burst.seconds
      ? { from: burst.rate, to: burst.rate }
      : { from: at(second), to: at(second + 1) },
  );
}

export class Timeline {
  readonly visits: number;
  readonly peakRate: number = 0;
  /** For each second of the run, how many visits have come by its end. */
  private readonly arrived: number[] = [];

  constructor(private readonly plan: Plan) {
    let total = 0;
    for (const { from, to } of plan.phases.flatMap(ratesOf)) {
      this.arrived.push((total += (from + to) / 2));
      this.peakRate = Math.max(this.peakRate, from, to);
    }
    this.visits = Math.floor(total);
  }

  get seconds(): number {
    return this.arrived.length;
  }

  /** For an index below `visits`. */
  visitAt(index: number): Visit {
    const { seed, products, zipf, phases, journeys } = this.plan;
    const secondOfRun = this.secondOf(index);
    let [phase, second] = [0, secondOfRun];
    while (second >= phases[phase]!.seconds) second -= phases[phase++]!.seconds;
    const { hot, share, moveEverySeconds, mix, replay } = phases[phase]!;
    if (replay) {
      const place = index - Math.ceil(this.arrived[secondOfRun - 1] ?? 0);
      return { phase, action: 'browse', productId: replay[second]![place]! };
    }

    const productFor = (seed: number): number => {
      const crowd = { seed, products, zipf, share };
      if (!wantsCelebrity(crowd, index)) return tailProduct(crowd, index);
      const turn = moveEverySeconds
        ? second / moveEverySeconds
        : randomAt(seed, 2, index) * hot.length;
      return hot[Math.floor(turn) % hot.length]!;
    };
    const draw = randomAt(seed, 3, index);
    let taken = mix.buy + mix.reprice;
    if (draw < taken) {
      return { phase, action: draw < mix.buy ? 'buy' : 'reprice', productId: productFor(seed) };
    }
    const journey = journeys?.find((_, each) => draw < (taken += mix.journeys?.[each] ?? 0));
    if (!journey) return { phase, action: 'browse', productId: productFor(seed) };

    let stream = FIRST_ROLL;
    const roll = (): number => randomAt(seed, stream++, index);
    const trip = tripOf(journey, { roll, product: () => productFor(roll() * 2 ** 32) });
    return { phase, action: 'journey', trip };
  }

  /** When a visit starts, in seconds. It takes the rate as steady within each second. */
  timeOf(index: number): number {
    const second = this.secondOf(index);
    const before = this.arrived[second - 1] ?? 0;
    return second + (index - before) / (this.arrived[second]! - before);
  }

  /**
   * k6 does not number the visits that it drops. After an overload the numbers therefore lag behind
   * the clock, and the last phases would never run. This replaces a number that is over one second
   * late with one that is due now.
   */
  catchUp(index: number, elapsedSeconds: number): number {
    const now = Math.min(Math.floor(elapsedSeconds), this.seconds - 1);
    if (this.secondOf(index) >= now - 1) return index;
    const first = Math.ceil(this.arrived[now - 1]!);
    const due = Math.floor(this.arrived[now]!) - first;
    return due > 0 ? first + (index % due) : index;
  }

  private secondOf(index: number): number {
    let [first, last] = [0, this.arrived.length - 1];
    while (first < last) {
      const middle = (first + last) >> 1;
      if (this.arrived[middle]! > index) last = middle;
      else first = middle + 1;
    }
    return first;
  }
}

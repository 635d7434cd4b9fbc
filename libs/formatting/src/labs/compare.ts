/**
 * Compares two runs, and says which differences exceed the spread between their rounds. It is a
 * pure function.
 */
import type { LabResult, MetricStyle, VariantResult } from '@doorbuster/contracts';
import { partsOf } from './figures.js';
import { spreadOf, type Spread } from './spread.js';

/** With two rounds each, chance alone keeps the ranges apart one time in three. */
export const MIN_ROUNDS = 3;

type Both<Value> = [a: Value, b: Value];

export interface NamedRun {
  name: string;
  result: LabResult;
}

export interface ComparedFigure {
  metric: string;
  part?: string;
  style: MetricStyle;
  spreads: Both<Spread | null>;
  /** Null if one run has no such figure. */
  difference: 'none' | 'within the spread' | 'beyond the spread' | 'too few rounds' | null;
}

export interface Comparison {
  runs: Both<
    Pick<LabResult, 'lab' | 'commit' | 'startedAt' | 'verdict'> & { name: string; rounds: number }
  >;
  /** The load, options and settings in which they differ. */
  conditions: { name: string; values: Both<string | null> }[];
  variants: { names: Both<string>; figures: ComparedFigure[] }[];
}

export function compareRuns(...runs: Both<NamedRun>): Comparison {
  const [a, b] = both(runs, ({ result }) => result);
  const shared = Object.entries(a.styles).filter(([metric]) => metric in b.styles);
  if (a.lab !== b.lab && shared.length < Object.keys(a.styles).length) {
    throw new Error(`Runs of ${a.lab} and of ${b.lab} measure different things`);
  }
  const conditions = both([a, b], conditionsOf);
  return {
    runs: both(runs, ({ name, result: { lab, commit, startedAt, verdict, variants } }) => ({
      ...{ name, lab, commit, startedAt, verdict },
      rounds: variants[0]!.rounds?.length ?? 1,
    })),
    conditions: Object.keys({ ...conditions[0], ...conditions[1] })
      .map((name) => ({ name, values: both(conditions, (each) => each[name] ?? null) }))
      .filter(({ values }) => values[0] !== values[1]),
    variants: pairUp(runs).map((pair) => ({
      names: both(pair, ({ name }) => name),
      figures: shared.flatMap(([metric, style]) => compareMetric(pair, metric, style)),
    })),
  };
}

/** The comparison shows the others in its own way. */
const NOT_CONDITIONS = ['variants', 'repeat', 'set', 'save-as'];

function conditionsOf({ scene, options, settings }: LabResult): Record<string, string | undefined> {
  const own = Object.entries(options).filter(([name]) => !NOT_CONDITIONS.includes(name));
  // Marked, because the same value counts for more with --set: it also wins over the lab's own.
  const pinned = Object.entries((options.set ?? {}) as Record<string, string>);
  return {
    Load: scene.Load,
    Cap: scene.Cap,
    ...Object.fromEntries(own.map(([name, value]) => [`--${name}`, String(value)])),
    ...settings,
    ...Object.fromEntries(pinned.map(([name, value]) => [name, `${value} (--set)`])),
  };
}

export function pairUp(runs: Both<NamedRun>): Both<VariantResult>[] {
  const [a, b] = both(runs, ({ result }) => result.variants);
  if (a.length === 1 && b.length === 1) return [[a[0]!, b[0]!]];
  const pairs = a.flatMap((one) =>
    b.filter(({ name }) => name === one.name).map((other): Both<VariantResult> => [one, other]),
  );
  if (pairs.length > 0) return pairs;
  const example = runs.map(
    ({ name, result }) => `${name.split(':')[0]}:${result.variants[0]!.name}`,
  );
  throw new Error(
    `These runs share no variant. Pick one of each: lab compare ${example.join(' ')}`,
  );
}

function compareMetric(
  pair: Both<VariantResult>,
  metric: string,
  style: MetricStyle,
): ComparedFigure[] {
  const parts = partsOf({ variants: pair }, metric);
  return (parts.length > 0 ? parts : [undefined])
    .map((part) => {
      const spreads = both(pair, (variant) => spreadOf(variant, metric, part));
      return { metric, part, style, spreads, difference: differenceOf(spreads) };
    })
    .filter(({ spreads }) => spreads.some(Boolean));
}

function differenceOf([a, b]: Both<Spread | null>): ComparedFigure['difference'] {
  if (!a || !b) return null;
  if (Math.min(a.lowest, b.lowest) === Math.max(a.highest, b.highest)) return 'none';
  if (a.lowest <= b.highest && b.lowest <= a.highest) return 'within the spread';
  return Math.min(a.rounds, b.rounds) >= MIN_ROUNDS ? 'beyond the spread' : 'too few rounds';
}

function both<From, To>([a, b]: Both<From>, convert: (one: From) => To): Both<To> {
  return [convert(a), convert(b)];
}

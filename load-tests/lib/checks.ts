/** The pieces of a verdict. A figure that is missing fails its check. */
import {
  formatFigure,
  spokenName,
  type Check,
  type LabResult,
  type MetricStyle,
  type Series,
} from '@doorbuster/contracts';
import type { Runs } from './lab.js';

interface Bound {
  unit?: MetricStyle['unit'];
  kind?: Check['kind'];
}

export function atLeast(what: string, found: number | null, min: number, how: Bound = {}): Check {
  const claim = `${what} is at least ${formatFigure(min, how.unit)}`;
  return compared(claim, found, found !== null && found >= min, how);
}

export function atMost(what: string, found: number | null, max: number, how: Bound = {}): Check {
  const claim = `${what} is at most ${formatFigure(max, how.unit)}`;
  return compared(claim, found, found !== null && found <= max, how);
}

function compared(claim: string, found: number | null, passed: boolean, how: Bound): Check {
  const shown = found === null ? 'not measured' : formatFigure(found, how.unit);
  return { claim, found: shown, passed, kind: how.kind ?? 'count' };
}

/** Something that must not happen in any variant. */
export function never<Metrics>(
  claim: string,
  runs: Runs<Metrics>,
  count: (metrics: Metrics) => number,
  kind: Check['kind'] = 'count',
): Check {
  const breaches = Object.entries(runs)
    .filter(([, metrics]) => count(metrics) !== 0)
    .map(([name, metrics]) => `${formatFigure(count(metrics))} with ${spokenName(name)}`);
  return { claim, found: breaches.join(', '), passed: breaches.length === 0, kind };
}

/** Null if either is missing or the divisor is zero. */
export function ratio(dividend: number | null, divisor: number | null): number | null {
  return dividend === null || !divisor ? null : dividend / divisor;
}

/** Of an even number of shards, the lower of the middle two: the upper may be the hottest. */
export function medianOf(figures: number[]): number | null {
  return figures.toSorted((a, b) => a - b)[(figures.length - 1) >> 1] ?? null;
}

export function hottestOverMedian(load: Series): number | null {
  const figures = Object.values(load);
  return ratio(Math.max(...figures), medianOf(figures));
}

export function sumOf(figures: number[]): number {
  return figures.reduce((sum, figure) => sum + figure, 0);
}

export function total(series: Series): number {
  return sumOf(Object.values(series));
}

/** A run whose load was not the one asked for proves nothing either way. Nor does no check. */
export function verdictOf(checks: readonly Check[]): LabResult['verdict'] {
  const failed = checks.filter((check) => !check.passed);
  if (checks.length === 0 || failed.some(({ kind }) => kind === 'validity')) return 'inconclusive';
  return failed.length > 0 ? 'failed' : 'passed';
}

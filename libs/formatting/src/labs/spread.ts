import type { MetricStyle, VariantResult } from '@doorbuster/contracts';
import { formatFigure } from '../index.js';

export interface Spread {
  median: number;
  lowest: number;
  highest: number;
  /** The number of rounds in which it was measured. */
  rounds: number;
}

/** The spread of a figure, or of one part of a series. Null if it was never measured. */
export function spreadOf(
  { metrics, rounds = [metrics] }: VariantResult,
  metric: string,
  part?: string,
): Spread | null {
  const valueIn = ({ [metric]: figure }: VariantResult['metrics']): number[] => {
    const value = typeof figure === 'object' && part !== undefined ? figure?.[part] : figure;
    return typeof value === 'number' ? [value] : [];
  };
  const [median] = valueIn(metrics);
  if (median === undefined) return null;
  const all = rounds.flatMap(valueIn);
  return { median, lowest: Math.min(...all), highest: Math.max(...all), rounds: all.length };
}

/** Empty if the rounds agree, as far as their figures are shown. */
export function describeRange(spread: Spread | null, { unit }: MetricStyle): string {
  if (!spread) return '';
  const [lowest, highest] = [spread.lowest, spread.highest].map((end) => formatFigure(end, unit));
  return lowest === highest ? '' : `(${lowest} to ${highest})`;
}

import type { Figure, Figures, MetricStyle } from '@doorbuster/contracts';

export const isAlarming = (value: number, { alarmAbove = Infinity }: MetricStyle): boolean =>
  value > alarmAbove;

/** Every number that a metric has, in all variants. */
export function numbersOf({ variants }: Figures, metric: string): number[] {
  return variants.flatMap(({ metrics }) => numbersIn(metrics[metric] ?? null));
}

export const numbersIn = (figure: Figure): number[] =>
  typeof figure === 'number' ? [figure] : Object.values(figure ?? {});

/** The names in a series, such as the shards. Empty for a metric that is one number. */
export function partsOf({ variants }: Pick<Figures, 'variants'>, metric: string): string[] {
  return [...new Set(variants.flatMap(({ metrics }) => Object.keys(metrics[metric] ?? {})))];
}

/** The rows of a result's table. */
export function shownMetrics(figures: Figures): [metric: string, style: MetricStyle][] {
  return Object.entries(figures.styles).filter(([metric, style]) =>
    numbersOf(figures, metric).some((value) => !style.onlyIfAlarming || isAlarming(value, style)),
  );
}

/** The length of a full bar, for the metrics that share this name in their `bars`. */
export function fullScale(figures: Figures, bars: string): number {
  const sharing = Object.entries(figures.styles).filter(([, style]) => style.bars === bars);
  return Math.max(...sharing.flatMap(([metric]) => numbersOf(figures, metric)));
}

/** Names the row of a metric, or of one part of a series. */
export function rowLabel({ label, bars }: MetricStyle, part?: string): string {
  if (part === undefined) return label;
  return bars ? part : `${label}, ${part}`;
}

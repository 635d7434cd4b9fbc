/** The numbers behind a report's charts. */
import type { LabResult, MetricStyle, Timeline } from '@doorbuster/contracts';
import { numbersOf, shownMetrics } from '@doorbuster/formatting/labs';
import type { Variant } from './words';

export type Charted = Pick<LabResult, 'styles' | 'headline'> & { variants: Variant[] };
type Values = (number | null)[];

const DERIVED_COLUMNS = 3;
const SPIKES = { atMost: 3, timesTheRest: 10 };

export interface Column {
  metric: string;
  style: MetricStyle;
  /** The length of a full bar. */
  scale: number;
}

/** The metrics of the first chart. Those that no variant measured are left out. */
export function headlineColumns(result: Charted): Column[] {
  const { styles, headline = [] } = result;
  const named = headline.filter((metric) => styles[metric] && numbersOf(result, metric).length > 0);
  const metrics = named.length > 0 ? named : derivedHeadline(result);
  const kindOf = (metric: string): string => {
    const { bars, section, unit } = styles[metric]!;
    return bars ?? `${section} ${unit}`;
  };
  return metrics.map((metric) => {
    const style = styles[metric]!;
    const alike = metrics.filter((other) => kindOf(other) === kindOf(metric));
    const numbers = alike.flatMap((other) => numbersOf(result, other));
    return { metric, style, scale: Math.max(style.unit === '%' ? 1 : 0, ...numbers) };
  });
}

function derivedHeadline(result: Charted): string[] {
  const shown = shownMetrics(result);
  const barred = shown.filter(([, { bars }]) => bars);
  return (barred.length > 0 ? barred : shown).slice(0, DERIVED_COLUMNS).map(([metric]) => metric);
}

export interface Scale {
  seconds: number;
  top: number;
}

/** One scale for all variants. Null if there is nothing to draw. */
export function sharedScale(
  timelines: Timeline[],
  linesOf: (timeline: Timeline) => Values[],
): Scale | null {
  const peak = peakOf(timelines.flatMap(linesOf).flat());
  if (peak === null) return null;
  const seconds = Math.ceil(Math.max(...timelines.flatMap((timeline) => timeline.seconds)));
  // The next of 1, 2, 4, 6, 8 and 10 times a power of ten, whose half is a round number too.
  const power = 10 ** Math.floor(Math.log10(Math.max(1, peak)));
  return { seconds, top: [1, 2, 4, 6, 8, 10].find((step) => step * power >= peak)! * power };
}

/** Leaves out the few values that are so high that a scale for them would flatten all the others. */
export function withoutSpikes(values: Values): Values {
  const sorted = values.filter((value) => value !== null).toSorted((a, b) => b - a);
  const rest = sorted[SPIKES.atMost];
  return rest ? sorted.filter((value) => value <= rest * SPIKES.timesTheRest) : sorted;
}

export function peakOf(values: Values): number | null {
  const measured = values.filter((value) => value !== null);
  return measured.length > 0 ? Math.max(...measured) : null;
}

/**
 * An SVG path in a box of 100 by 100. Each value is an average, so it is drawn level over its own
 * step of time. The line breaks where nothing was measured.
 */
export function pathOf(seconds: number[], values: Values, scale: Scale): string {
  const x = (step: number): string => (((seconds[step] ?? 0) / scale.seconds) * 100).toFixed(1);
  return values
    .map((value, step) => {
      if (value === null) return '';
      const y = Math.max(0, 100 - (value / scale.top) * 100).toFixed(1);
      const start = typeof values[step - 1] === 'number' ? `V${y}` : `M${x(step - 1)} ${y}`;
      return `${start}H${x(step)}`;
    })
    .join('');
}

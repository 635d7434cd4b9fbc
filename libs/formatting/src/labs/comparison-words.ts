import { MIN_ROUNDS, type ComparedFigure, type Comparison } from './compare.js';
import { isAlarming } from './figures.js';

export function isWorthShowing({ style, spreads }: ComparedFigure): boolean {
  return !style.onlyIfAlarming || spreads.some((each) => each && isAlarming(each.highest, style));
}

/** Such as `+12%` and `within the spread`. Both are empty if nothing changed or can be compared. */
export function describeChange({ spreads: [a, b], difference }: ComparedFigure): [string, string] {
  if (!a || !b || !difference || difference === 'none') return ['', ''];
  const change = (b.median - a.median) / a.median;
  const percent = change.toLocaleString('en-US', { style: 'percent', signDisplay: 'exceptZero' });
  return [a.median ? percent : '', difference];
}

/** A row for each fact about the two runs: its name, and its two values. */
export function describeRuns({ runs, conditions }: Comparison): string[][] {
  return [
    ['Lab', ...runs.map(({ lab }) => lab)],
    ['Started', ...runs.map(({ startedAt }) => startedAt)],
    ['Commit', ...runs.map(({ commit }) => commit ?? 'unknown')],
    ['Verdict', ...runs.map(({ verdict }) => verdict)],
    ['Rounds', ...runs.map(({ rounds }) => `${rounds}`)],
    ...conditions.map(({ name, values }) => [name, ...values.map((value) => value ?? '-')]),
  ];
}

/** How far the comparison can be trusted. */
export function describeCaveats({ runs, conditions }: Comparison): string {
  const notes = [
    conditions.length === 0 && 'The load, the options and the settings were the same.',
    runs.some(({ verdict }) => verdict !== 'passed') &&
      'A run that did not pass may have figures that are distorted by failed or dropped requests.',
    runs.some(({ rounds }) => rounds < MIN_ROUNDS)
      ? `Any of these changes may be noise. To tell, run both with --repeat ${MIN_ROUNDS} or more.`
      : 'Figures are medians, with the lowest and highest round. A change within the spread may be ' +
        'noise, and among many figures a few fall beyond it by chance.',
  ];
  return notes.filter(Boolean).join(' ');
}

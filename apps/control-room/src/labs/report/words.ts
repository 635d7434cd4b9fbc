/** What a report says, as functions of the result. */
import type { Check, LabResult, SavedRun, VariantResult } from '@doorbuster/contracts';
import { title } from '../../format';

export const TONES = { passed: 'good', failed: 'bad', inconclusive: 'warn' };

/** In a comparison, a variant also has the name of its run. */
export type Variant = VariantResult & { run?: string };

export const variantName = ({ name, run }: Variant): string =>
  run ? `${title(name)} (${run})` : title(name);

export const labelOf = ({ options }: LabResult): string | undefined =>
  (options['save-as'] as string | undefined) || undefined;

/** With its zone, because a download is read in other places. */
export const timeOf = (startedAt: string): string =>
  new Date(startedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const listEntry = ({ label, verdict, startedAt }: SavedRun): string =>
  [label, verdict, timeOf(startedAt)].filter(Boolean).join(' · ');

/** Short names for two runs, which are never the same. */
export function runNames(...runs: [LabResult, LabResult]): [string, string] {
  const [a, b] = runs.map(labelOf);
  return [a ? `A: ${a}` : 'A', b ? `B: ${b}` : 'B'];
}

export function describeChecks({ checks, options }: LabResult): string {
  const passed = checks.filter((check) => check.passed).length;
  const count =
    checks.length === 0
      ? 'Nothing was checked.'
      : `${passed} of ${checks.length} ${checks.length === 1 ? 'check' : 'checks'} passed.`;
  return options.checks === 'counts' ? `${count} Timing checks were skipped.` : count;
}

/** The checks that decided the verdict. When the load was wrong, the other failures prove nothing. */
export function reasonsOf({ checks, verdict }: LabResult): Check[] {
  return checks.filter(
    ({ passed, kind }) => !passed && (verdict === 'failed' || kind === 'validity'),
  );
}

export function comparisonVerdict(a: LabResult, b: LabResult): { tone: string; text: string } {
  const troubles = Object.entries({ A: a.verdict, B: b.verdict })
    .filter(([, verdict]) => verdict !== 'passed')
    .map(([run, verdict]) => `${run} ${verdict === 'failed' ? 'failed' : 'is inconclusive'}`);
  if (troubles.length === 0) return { tone: TONES.passed, text: 'Both runs passed' };
  const hasFailed = a.verdict === 'failed' || b.verdict === 'failed';
  return {
    tone: TONES[hasFailed ? 'failed' : 'inconclusive'],
    text: `Run ${troubles.join(', and ')}`,
  };
}

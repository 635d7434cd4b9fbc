/** Combines the rounds of `--repeat` into one result. */
import type { Check, Figure, LabResult, VariantResult } from '@doorbuster/contracts';
import { medianOf } from '@doorbuster/diagnosis';
import { groupBy } from '@doorbuster/redis-patterns';

export type Round = Pick<LabResult, 'variants' | 'checks' | 'scene'>;

/** Takes the median of each figure. A check fails if it failed in any round. */
export function combineRounds(rounds: Round[]): Round {
  const first = rounds[0]!;
  if (rounds.length === 1) return first;
  return {
    variants: first.variants.map(({ metrics, ...variant }, index): VariantResult => {
      const all = rounds.map(({ variants }) => variants[index]!.metrics);
      const medians = Object.keys(metrics).map(
        (metric) => [metric, medianFigure(all.map((each) => each[metric] ?? null))] as const,
      );
      return { ...variant, metrics: Object.fromEntries(medians), rounds: all };
    }),
    checks: worstChecks(rounds),
    scene: {
      ...first.scene,
      Rounds: `${rounds.length}: each figure is the median, with its range below it`,
    },
  };
}

function medianFigure(figures: Figure[]): Figure {
  const parts = figures.flatMap((figure) =>
    figure && typeof figure === 'object' ? Object.entries(figure) : [],
  );
  if (parts.length === 0) return medianOf(figures.filter((figure) => typeof figure === 'number'));
  return Object.fromEntries(
    [...groupBy(parts, ([part]) => part)].map(([part, entries]) => [
      part,
      medianOf(entries.map(([, value]) => value))!,
    ]),
  );
}

function worstChecks(rounds: Round[]): Check[] {
  const all = rounds.flatMap(({ checks }, index) =>
    checks.map((check) => ({
      ...check,
      found: check.found && `${check.found} in round ${index + 1}`,
    })),
  );
  return [...groupBy(all, ({ claim }) => claim).values()].map(
    (checks) => checks.find(({ passed }) => !passed) ?? checks[0]!,
  );
}

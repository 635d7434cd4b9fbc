import { sumOf } from '@doorbuster/diagnosis';
import type { TimeProfile, WhatIf } from '@doorbuster/diagnosis/traffic';
import { formatFigure, spokenName } from '@doorbuster/formatting';
import { printTable } from '../terminal/output.js';
import { barOf, clockOf, durationOf, printHeading, printNote } from './parts.js';

/** With more shards, the table shows only the hottest. */
const MAX_SHARDS_SHOWN = 6;

export function printWhatIf(whatIf: WhatIf, stretch: TimeProfile['stretch']): void {
  const { shards, gateways, hotKeyRate, rate, hotKeys, remedies } = whatIf;
  const hottest = remedies.map(({ perSecond }) => Math.max(...perSecond));
  const showsEach = shards <= MAX_SHARDS_SHOWN;
  printHeading(`What if: commands per second, with ${gateways} gateway${gateways > 1 ? 's' : ''}`);
  printTable(
    ['Remedy', 'Hottest', '', '÷ median', 'All', showsEach ? 'Each shard (+ a new node)' : ''],
    remedies.map(({ remedy, perSecond, hottestOverMedian }, index) => [
      spokenName(remedy),
      rateOf(hottest[index]!),
      barOf(hottest[index]! / Math.max(...hottest)),
      formatFigure(hottestOverMedian, 'x'),
      rateOf(sumOf(perSecond)),
      showsEach
        ? perSecond.map((load, node) => (node < shards ? '' : '+ ') + rateOf(load)).join('  ')
        : '',
    ]),
  );

  const played =
    `This is the busiest stretch, ${durationOf(stretch.seconds)} from ${clockOf(stretch.from)} ` +
    `UTC, at ${rateOf(rate)} requests per second.`;
  const threshold = `${formatFigure(hotKeyRate)} reads per second at one gateway`;
  printNote(
    hotKeys > 0
      ? `${played} ${formatFigure(hotKeys)} of its keys became hot, with ${threshold}. ` +
          'To measure the remedies, run doorbuster lab celebrity --traffic FILE.'
      : `${played} No key reaches ${threshold}, so the remedies for hot keys do nothing. ` +
          'To see more traffic of the same shape, add --rate 5000.',
  );
}

/** A quiet log has rates far below 1. */
function rateOf(perSecond: number): string {
  return perSecond > 0 && perSecond < 1 ? perSecond.toPrecision(2) : formatFigure(perSecond);
}

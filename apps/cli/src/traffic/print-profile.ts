import { hottestOverMedian } from '@doorbuster/diagnosis';
import { printable, type Profile, type TimeProfile } from '@doorbuster/diagnosis/traffic';
import { formatFigure } from '@doorbuster/formatting';
import { colors } from '../terminal/colors.js';
import { printTable } from '../terminal/output.js';
import { barOf, clockOf, durationOf, printHeading, printNote } from './parts.js';
import { printWhatIf } from './print-what-if.js';

const MAX_SHARDS_SHOWN = 12;
const MAX_KEY_LENGTH = 100;
const GOOD_FIT = 0.9;
const CELEBRITY_OVER_LAW = 3;

export function printProfile(profile: Profile): void {
  const { time, whatIf } = profile;
  printSummary(profile);
  printKeys(profile);
  if (time) printPeriods(time);
  printShards(profile);
  if (time && whatIf) return printWhatIf(whatIf, time.stretch);
  printNote(
    'Without times, the peak, the moves of the hot key and the effect of each remedy cannot be ' +
      'known. If the file has times, name their column with --time.',
  );
}

function printSummary(profile: Profile): void {
  const { source, format, columns, requests, skipped, firstSkipped, unmatched, time } = profile;
  console.log(`${colors.bold(source)}: ${format}\n`);
  const keys = `${profile.maxError > 0 ? 'over ' : ''}${formatFigure(profile.distinctKeys)}`;
  const rows = [
    [
      'Requests',
      `${formatFigure(requests)}, for ${keys} distinct ${keys === '1' ? 'key' : 'keys'}`,
    ],
  ];
  if (columns) {
    const when = columns.time ? `the time is ${columns.time}` : 'there is no time';
    rows.push(['Columns', printable(`The key is ${columns.key}, and ${when}`)]);
  }
  if (firstSkipped) {
    const first = `The first is line ${firstSkipped.line}: ${firstSkipped.cause}`;
    rows.push(['Skipped lines', colors.yellow(`${formatFigure(skipped)}. ${first}`)]);
  }
  if (unmatched > 0) rows.push(['Left out', `${formatFigure(unmatched)}, by --pattern`]);
  if (time) {
    rows.push(
      ['Time, UTC', `${clockOf(time.from)} to ${clockOf(time.to)}`],
      [`Peak ${stepOf(time)}`, `${formatFigure(time.peak.requests)}, at ${clockOf(time.peak.at)}`],
    );
  }
  rows.push(['Zipf exponent', describeZipf(profile)]);
  printTable([], rows);
}

function describeZipf({ zipf, zipfFit }: Profile): string {
  if (zipf === null || !zipfFit) return 'Unknown: too few keys come repeatedly';
  const { keys, fit, topOverLaw } = zipfFit;
  const quality = `${fit >= GOOD_FIT ? 'a good' : 'a poor'} fit (R² ${fit.toFixed(2)})`;
  const text = `${zipf.toFixed(2)}, ${quality} for the top ${formatFigure(keys)} keys`;
  if (topOverLaw < CELEBRITY_OVER_LAW) return text;
  return `${text}\nThe top key has ${formatFigure(topOverLaw, 'x')} the requests that this law gives it`;
}

function printKeys({ keys, maxError }: Profile): void {
  printHeading('Top keys');
  printTable(
    ['Requests', 'Share', '', 'Slot', 'Shard', 'Key'],
    keys.map(({ key, count, maxError, share, slot, shard }) => [
      formatFigure(count) + (maxError > 0 ? ` to ${formatFigure(count + maxError)}` : ''),
      formatFigure(share, '%'),
      barOf(share / keys[0]!.share),
      slot,
      shard,
      printable(key, MAX_KEY_LENGTH),
    ]),
  );
  if (maxError === 0) return;
  printNote(
    'Not all keys fit in memory, so rare ones were dropped. No count is too low by more than ' +
      `${formatFigure(maxError)}, and a count without a range is exact.`,
  );
}

function printPeriods(time: TimeProfile): void {
  const { periods, periodSeconds } = time;
  const most = Math.max(...periods.map(({ requests }) => requests));
  printHeading(`The top key in periods of ${durationOf(periodSeconds)}`);
  printTable(
    ['From, UTC', 'Requests', '', `Peak ${stepOf(time)}`, 'Share', 'Key'],
    periods.map(({ from, requests, peak, key, share }, index) => {
      const name = key === null ? '(a rare key)' : printable(key, MAX_KEY_LENGTH);
      const isNew = index === 0 || key !== periods[index - 1]!.key;
      return [
        shortClockOf(from, periodSeconds),
        formatFigure(requests),
        barOf(requests / most),
        formatFigure(peak),
        formatFigure(share, '%'),
        isNew ? name : colors.dim(name),
      ];
    }),
  );
}

function printShards({ shards }: Profile): void {
  const skew = hottestOverMedian(
    Object.fromEntries(shards.map((each) => [each.shard, each.share])),
  );
  const hottest = shards.toSorted((a, b) => b.share - a.share).slice(0, MAX_SHARDS_SHOWN);
  const which = shards.length > hottest.length ? `the ${hottest.length} hottest of ` : '';
  printHeading(`The whole log on ${which}${shards.length} shard${shards.length > 1 ? 's' : ''}`);
  printTable(
    ['Shard', 'Slots', 'Requests', 'Share', ''],
    (which ? hottest : shards).map(({ shard, slots, requests, share }) => [
      shard,
      slots.join('-'),
      formatFigure(requests),
      formatFigure(share, '%'),
      barOf(share / hottest[0]!.share),
    ]),
  );
  if (skew !== null) printNote(`The hottest shard has ${formatFigure(skew, 'x')} the median load.`);
}

function stepOf({ resolutionSeconds }: TimeProfile): string {
  return { 60: 'minute', 3600: 'hour', 86_400: 'day' }[resolutionSeconds] ?? 'second';
}

/** Leaves out the parts that do not tell the periods apart. */
function shortClockOf(iso: string, periodSeconds: number): string {
  const clock = clockOf(iso);
  if (periodSeconds >= 86_400) return clock.slice(0, 10);
  return periodSeconds >= 3600 ? clock.slice(5, 16) : clock.slice(11);
}

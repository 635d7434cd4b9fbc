/** A lab's result, and the list of labs, as text for a terminal. */
import { type Check, type LabDescription, type LabResult } from '@doorbuster/contracts';
import { colors } from '../terminal/colors.js';
import wrapAnsi from 'wrap-ansi';
import { drawFigures, pad, widthOf } from './figures.js';

const BADGES = { passed: colors.green, failed: colors.red, inconclusive: colors.yellow };

export const FLAGS = {
  '--traffic': "A log, phases or a k6 script, in place of the lab's load; - is standard input",
  '--step': 'Hold each variant under load until Enter',
  '--json': 'Print the result as JSON',
};

export function drawReport(result: LabResult, width: number): string {
  const { lab, summary, scene, checks, verdict, story, options } = result;
  const badge = colors.bold(BADGES[verdict](verdict.toUpperCase()));
  const caveat = options.checks === 'counts' ? ', judged on counts alone' : '';
  return [
    '',
    ...definitionList([[colors.bold(`Lab ${lab}`), summary]], width),
    '',
    ...definitionList(Object.entries(scene), width, colors.dim),
    ...drawFigures(result, width),
    '',
    ...checks.map((check) => drawCheck(check, width)),
    '',
    wrapAnsi(`${badge}${caveat}. ${story}`, width),
  ].join('\n');
}

function drawCheck({ claim, found, passed }: Check, width: number): string {
  const mark = passed ? colors.green('✓') : colors.red('✗');
  const finding = found && (passed ? colors.dim : colors.red)(` (${found})`);
  return definitionList([[mark, claim + finding]], width).join('');
}

export function drawLabList(labs: LabDescription[], width: number): string {
  return [
    ...definitionList(
      labs.map(({ name, summary }) => [name, summary]),
      width,
      colors.bold,
    ),
    '',
    `Run one with ${colors.cyan('./doorbuster lab NAME')}; add ${colors.cyan('--help')} for its variants and options.`,
  ].join('\n');
}

export function drawLabHelp(lab: LabDescription, width: number): string {
  const variants = lab.variants.map(({ name, summary }) => [`  ${name}`, summary] as const);
  const options = lab.options.map(
    (option) =>
      [
        `  --${option.name}`,
        `${option.summary} ${colors.dim(`(${option.default || 'none'})`)}`,
      ] as const,
  );
  return [
    ...definitionList([[colors.bold(`Lab ${lab.name}`), lab.summary]], width),
    colors.bold('\nVariants'),
    ...definitionList(variants, width),
    colors.bold('\nOptions'),
    ...definitionList(
      [...options, ...Object.entries(FLAGS).map(([flag, text]) => [`  ${flag}`, text] as const)],
      width,
    ),
  ].join('\n');
}

/** Terms in one column, and their texts wrapped in the next. */
function definitionList(
  entries: readonly (readonly [term: string, text: string])[],
  width: number,
  paint = (term: string): string => term,
): string[] {
  const indent = Math.max(...entries.map(([term]) => widthOf(term))) + 2;
  return entries.map(
    ([term, text]) =>
      pad(paint(term), indent) +
      wrapAnsi(text, width - indent).replaceAll('\n', `\n${' '.repeat(indent)}`),
  );
}

import { LABS_PATH, sameWord, type LabDescription } from '@doorbuster/contracts';
import { compareRuns } from '@doorbuster/formatting/labs';
import { Home, isOutdated } from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { colors } from '../../terminal/colors.js';
import { askControl } from '../../shop/requests.js';
import { printComparison } from '../../lab/print-comparison.js';
import { newLab } from '../../lab/new-lab.js';
import { drawLabHelp, drawLabList, FLAGS } from '../../lab/report.js';
import { runLab, shorter } from '../../lab/run-lab.js';
import { findRun, listRuns } from '../../lab/saved-runs.js';
import { readTraffic } from '../../lab/traffic-file.js';
import { typedOptions } from '../../lab/typed-options.js';
import { printJson, printTable, report, textWidth } from '../../terminal/output.js';
import { isBesideControl } from '../../shop/environment.js';

type Flags = { json?: boolean; help?: boolean; step?: boolean; traffic?: string };

export function define(command: Command): void {
  command
    .command('runs')
    .description('list the saved runs, newest first')
    .option('--json', 'print JSON')
    .action(async ({ json }: Flags) => {
      const runs = await listRuns();
      if (json) return printJson(runs);
      const rows = runs.map(({ id, label = '', verdict }) => [id, label, verdict]);
      printTable(['Run', 'Label', 'Verdict'], rows);
    });

  command
    .command('compare')
    .description('compare two saved runs')
    .argument('<a>', 'a label, an id, last, previous or a file; then :VARIANT, to pick one')
    .argument('<b>')
    .option('--json', 'print JSON')
    .action(async (a: string, b: string, { json }: Flags) => {
      const comparison = compareRuns(await findRun(a), await findRun(b));
      (json ? printJson : printComparison)(comparison);
    });

  command
    .command('new')
    .description('create your own lab from a working template')
    .argument('<name>', 'such as cache-size')
    .action(async (typed: string) => {
      const { name, folder } = await newLab(typed);
      console.log(`Edit ${shorter(folder)}/lab.ts, then run:`);
      console.log(`  ./doorbuster up && ./doorbuster lab ${name}`);
    });

  command
    .argument('[name]', 'the lab to run; leave it out to list them')
    .argument('[options...]', "the lab's own, such as --rate 300, --set NAME=VALUE or --repeat 3")
    .option('--traffic <file>', FLAGS['--traffic'])
    .option('--step', FLAGS['--step'])
    .option('--json', FLAGS['--json'])
    .helpOption(false)
    .option('-h, --help', "show this, or after a name, that lab's variants and options")
    .allowUnknownOption()
    .action(async (name: string | undefined, words: string[], flags: Flags) => {
      const { json, help } = flags;
      if (name?.startsWith('-')) throw new Error(`Name the lab first: lab NAME ${name} …`);
      if (name !== undefined && !help) return run(name, words, flags);
      if (name === undefined && help) return command.outputHelp();
      if (!help && (flags.step || flags.traffic)) throw new Error('Name the lab: lab NAME …');

      const labs = (await (await askControl(LABS_PATH)).json()) as LabDescription[];
      const lab = labs.find((known) => sameWord(known.name, name ?? ''));
      if (name !== undefined && !lab) {
        throw new Error(`There is no lab "${name}". ./doorbuster lab lists them`);
      }
      if (json) printJson(lab ?? labs);
      else console.log(lab ? drawLabHelp(lab, textWidth()) : drawLabList(labs, textWidth()));
    });
}

async function run(name: string, words: string[], flags: Flags): Promise<void> {
  const step = flags.step ?? (sameWord(name, 'mystery') && process.stdin.isTTY);
  if (step && flags.traffic === '-') {
    throw new Error('--step waits for Enter on standard input, so --traffic must name a file');
  }
  const options = typedOptions(words);
  const request =
    flags.traffic === undefined ? { options } : await readTraffic(flags.traffic, options);
  if (!isBesideControl() && (await isOutdated(new Home()))) {
    report(
      colors.yellow(
        'The shop runs older code than this checkout. Run ./doorbuster up to update it.',
      ),
    );
  }
  await runLab(name, { ...request, step }, flags);
}

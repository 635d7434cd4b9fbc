import { refuseForeignClusters } from '@doorbuster/cluster-ops';
import { spokenName, type LabResult, type VariantResult } from '@doorbuster/contracts';
import { execa } from 'execa';
import { verdictOf } from '../checks.js';
import { LabContext, type Watcher } from './context.js';
import type { FoundLab, RunValues } from './find-labs.js';
import type { Rig } from './rig.js';

const UNPROVEN = {
  failed: 'The run did not show what this lab is meant to show: see the checks marked ✗.',
  inconclusive:
    'The load was not the one asked for, so these figures prove nothing. Close other programs or ' +
    'lower --rate; if you gave a --cap, it may have stalled the shop.',
};

/** Runs a lab's variants one after another, each on a shop as it was found, and judges them. */
export async function runLab(
  lab: FoundLab,
  options: RunValues,
  rig: Rig,
  watcher: Watcher,
): Promise<LabResult> {
  await refuseForeignClusters(Object.values(rig.admins));
  const startedAt = new Date();
  const settings = await rig.platform.settings();
  let step = 'Setting the stage';
  const context = await LabContext.open(rig, lab.folder, {
    signal: watcher.signal,
    progress: (message) => watcher.progress(`${step}: ${message}`),
  });

  const variants: VariantResult[] = [];
  const scene = await context.scope(async () => {
    const stage = await lab.prepare(context, options);
    for (const name of options.variants) {
      step = `${variants.length + 1}/${options.variants.length} ${spokenName(name)}`;
      variants.push({ name, metrics: await context.scope(() => stage.measure(name)) });
    }
    return { ...stage.scene, Cap: context.describeCaps() };
  });

  const runs = Object.fromEntries(variants.map(({ name, metrics }) => [name, metrics]));
  const checks = lab
    .judge(runs, options)
    .filter(({ kind }) => kind !== 'time' || options.checks === 'all');
  const verdict = verdictOf(checks);
  return {
    lab: lab.name,
    passed: verdict === 'passed',
    variants,
    verdict,
    checks,
    summary: lab.summary,
    scene,
    story: verdict === 'passed' ? lab.tell(runs, options) : UNPROVEN[verdict],
    styles: lab.metrics,
    options,
    settings: Object.fromEntries(settings.map(({ name, value }) => [name, value])),
    commit: await commitOf(lab.folder),
    startedAt: startedAt.toISOString(),
    seconds: (Date.now() - startedAt.getTime()) / 1000,
  };
}

/** Null for a copy that is not a Git clone. */
async function commitOf(cwd: string): Promise<string | null> {
  const { stdout, failed } = await execa({ cwd, reject: false })`git describe --always --dirty`;
  return failed ? null : stdout;
}

import { requireLabClusters } from '@doorbuster/cluster-ops';
import type { Check, LabResult, VariantResult } from '@doorbuster/contracts';
import { spokenName } from '@doorbuster/formatting';
import { execa } from 'execa';
import { LabContext, type Watcher } from '../context/context.js';
import type { Rig } from '../context/rig.js';
import type { Runs } from '../lab.js';
import { verdictOf } from '../verdict/checks.js';
import type { FoundLab } from './find-labs.js';
import { combineRounds, type Round } from './rounds.js';
import type { RunValues } from './run-options.js';

const NOT_PASSED_SUMMARY = {
  failed: 'The run did not show what this lab is meant to show: see the checks marked ✗.',
  inconclusive:
    'The requested load was not delivered, so these figures prove nothing. Close other programs or ' +
    'lower the load; if you gave a --cap, it may have stalled the shop.',
};

export async function runLab(
  lab: FoundLab,
  options: RunValues,
  rig: Rig,
  watcher: Watcher,
): Promise<LabResult> {
  await requireLabClusters(Object.values(rig.admins));
  const startedAt = new Date();
  const settings = await rig.platform.settings();
  const commit = await commitOf(lab.folder);
  const rounds: Round[] = [];
  while (rounds.length < options.repeat) {
    const prefix = options.repeat > 1 ? `Round ${rounds.length + 1}/${options.repeat}, ` : '';
    rounds.push(
      await runRound(lab, options, rig, {
        signal: watcher.signal,
        progress: (message) => watcher.progress(prefix + message),
        hold: rounds.length === 0 ? watcher.hold : undefined,
      }),
    );
  }

  const { variants, checks, scene } = combineRounds(rounds);
  const verdict = verdictOf(checks);
  return {
    lab: lab.name,
    passed: verdict === 'passed',
    variants,
    verdict,
    checks,
    summary: lab.summary,
    scene,
    story: verdict === 'passed' ? lab.tell(byName(variants), options) : NOT_PASSED_SUMMARY[verdict],
    styles: lab.metrics,
    headline: lab.headline,
    options,
    settings: Object.fromEntries(settings.map(({ name, value }) => [name, value])),
    commit,
    startedAt: startedAt.toISOString(),
    seconds: (Date.now() - startedAt.getTime()) / 1000,
  };
}

/** Runs the variants one after another, restores the shop after each, and judges the results. */
async function runRound(
  lab: FoundLab,
  options: RunValues,
  rig: Rig,
  watcher: Watcher,
): Promise<Round> {
  let step = 'Preparing';
  const context = await LabContext.open(rig, lab.folder, {
    signal: watcher.signal,
    progress: (message) => watcher.progress(`${step}: ${message}`),
  });

  const variants: VariantResult[] = [];
  const shortfalls: string[] = [];
  const scene = await context.scope(async () => {
    await context.pin(options.set);
    const stage = await lab.prepare(context, options);
    for (const name of options.variants) {
      step = `${variants.length + 1}/${options.variants.length} ${spokenName(name)}`;
      const runVariant = (): Promise<VariantResult['metrics']> => stage.measure(name);
      const measured = await context.scope(() => context.recorder.during(runVariant));
      const variant = { name, summary: lab.variants[name]!.summary, ...measured };
      variants.push(variant);
      for (const shortfall of context.shortfalls.splice(0)) {
        shortfalls.push(`${shortfall} with ${spokenName(name)}`);
      }
      const released = watcher.hold?.({ variants: [variant], styles: lab.metrics });
      if (released) await context.hold(released, runVariant);
    }
    const pinned = context.describePinned();
    return { ...stage.scene, Cap: context.describeCaps(), ...(pinned && { Set: pinned }) };
  });

  const checks = lab
    .judge(byName(variants), options)
    .filter(({ kind }) => kind !== 'time' || options.checks === 'all');
  // The remaining shortfalls belong to a load that ran across all variants.
  shortfalls.push(...context.shortfalls);
  return { variants, checks: withShortfalls(checks, shortfalls), scene };
}

/** Makes the run inconclusive if its load fell short, unless the lab's own checks already do. */
function withShortfalls(checks: Check[], shortfalls: string[]): Check[] {
  if (shortfalls.length === 0 || verdictOf(checks) === 'inconclusive') return checks;
  const claim = 'The requested load was delivered';
  return [...checks, { claim, found: shortfalls.join(', '), passed: false, kind: 'validity' }];
}

function byName(variants: VariantResult[]): Runs<VariantResult['metrics']> {
  return Object.fromEntries(variants.map(({ name, metrics }) => [name, metrics]));
}

/** Null for a copy that is not a Git clone. */
async function commitOf(cwd: string): Promise<string | null> {
  const { stdout, failed } = await execa({ cwd, reject: false })`git describe --always --dirty`;
  return failed ? null : stdout;
}

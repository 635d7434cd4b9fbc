/** Implements `--traffic`: builds a new lab from a lab's variants and a user's load. */
import { createHash } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { audit } from '@doorbuster/audit';
import {
  isRefusal,
  numberSetting,
  refuse,
  type Refusal,
  type LabTraffic,
} from '@doorbuster/contracts';
import {
  BOUNDED_WAIT_MS,
  crowdOptions,
  runOptions,
  secondsOption,
  type FoundLab,
  type K6Summary,
  type Lab,
  type LabContext,
  type LabOption,
  type TakesTraffic,
  type ValuesOf,
} from '@doorbuster/lab-runner';
import { throwIfRefused } from '@doorbuster/service-kit';
import { signInCartUsers, signInShoppers } from '../sign-in-shoppers.js';
import { startAfresh } from '../start-afresh.js';
import { MAX_JOURNEY_SECONDS } from './journeys-file.js';
import { restorePricesAfterwards, loadOfPhases, loadOfScript, type Load } from './load.js';
import { judge, metricsFor, readFigures, tell, type Metrics } from './metrics.js';
import { hasMultiples, MAX_RATE, MAX_SECONDS, phasesFile } from './phases-file.js';
import { planFile, type FilePlan } from './plan-file.js';
import { readYaml } from './read-yaml.js';
import { loadOfLog } from './replay.js';
import { limitStock } from './stock.js';

/** Time for k6 to allocate its virtual users, and to receive the last replies. */
const GRACE_SECONDS = 120;
/** Gateways write view counts once per second. Those of the warm-up must not be measured. */
const VIEWS_ARRIVE_MS = 1200;

const options = {
  seed: crowdOptions.seed,
  cap: {
    summary: 'Commands per second that a shard can serve, or none',
    defaultText: 'none',
    schema: crowdOptions.cap.schema.refine((cap) => cap !== 'auto', 'must be a number or none'),
  },
};
const baseRate = numberSetting({ min: 1, max: MAX_RATE }, 20, 'Visits per second at 1x');

const logOptions = {
  rate: numberSetting({ min: 1, max: MAX_RATE }, 250, 'Reads in the busiest second, at most'),
  duration: secondsOption(10, "Seconds in which the log's busiest stretch is played"),
};

type Options = ValuesOf<typeof options> & Partial<ValuesOf<typeof logOptions>>;
type MakeLoad = (context: LabContext, options: Options, folder: string) => Promise<Load>;
/** A log has both options, and a file of phases has `rate` if it uses multiples. */
type OwnTraffic = { makeLoad: MakeLoad; rate?: LabOption<unknown>; duration?: LabOption<unknown> };

export default function withTraffic(
  lab: FoundLab,
  file: LabTraffic,
): FoundLab | Refusal<'invalid-request'> {
  const { traffic } = lab;
  if (!traffic) {
    const detail = `The lab ${lab.name} makes its own load, and takes no --traffic. Try celebrity`;
    return refuse('invalid-request', detail);
  }
  const read = readTraffic(file);
  if (isRefusal(read)) return read;
  const { makeLoad, ...fileOptions } = read;

  // The name of a load balancer's log holds an address.
  const fileName = 'name' in file ? file.name : 'a log';
  const names = traffic.variants ?? Object.keys(lab.variants);
  const variants = Object.fromEntries(names.map((name) => [name, lab.variants[name]!]));
  const own: Lab<Options, Metrics> = {
    summary: `Its variants, under the traffic of ${fileName}`,
    options,
    variants,
    headline: ['hottestOverMedian', 'p99Ms', 'failedRequests'],
    metrics: metricsFor(traffic.cluster),
    prepare: stageFor(traffic, fileName, makeLoad),
    judge,
    tell,
  };
  return {
    ...lab,
    ...(own as Lab),
    options: { ...fileOptions, ...options, ...runOptions(variants) },
  };
}

function readTraffic(file: LabTraffic): OwnTraffic | Refusal<'invalid-request'> {
  if ('sample' in file) {
    const makeLoad: MakeLoad = (context, values, folder) =>
      loadOfLog(context, file, values as Required<Options>, folder);
    return { makeLoad, ...logOptions };
  }
  if (file.text.includes('\0')) {
    return refuse(
      'invalid-request',
      `${file.name}, line 1: this is not UTF-8 text. Save it as UTF-8`,
    );
  }
  if (/\.[cm]?[jt]s$/i.test(file.name) || /^(import|export)\b(?! *:)/m.test(file.text)) {
    return { makeLoad: (context, { seed }, folder) => loadOfScript(context, file, seed, folder) };
  }
  const written = readYaml(file, phasesFile);
  if (isRefusal(written)) return written;
  const planAt = (rate = 0): FilePlan | Refusal<'invalid-request'> =>
    readYaml(file, planFile(rate));
  const makeLoad: MakeLoad = (context, { seed, rate }, folder) =>
    loadOfPhases(context, { ...throwIfRefused(planAt(rate)), seed }, folder);
  const refusalAt = (rate?: number): Refusal<'invalid-request'> | undefined => {
    const plan = planAt(rate);
    return isRefusal(plan) ? plan : undefined;
  };

  if (!hasMultiples(written)) return refusalAt() ?? { makeLoad };
  // Whether the load is too large then depends on the option, so the option checks the plan.
  const schema = baseRate.schema.transform((rate) => refusalAt(rate) ?? rate);
  return { makeLoad, rate: { ...baseRate, schema } };
}

function stageFor(
  traffic: TakesTraffic,
  name: string,
  makeLoad: MakeLoad,
): Lab<Options, Metrics>['prepare'] {
  return async (context, values) => {
    const { cap } = values;
    const { rig } = context;
    const folder = await mkdtemp(join(tmpdir(), 'doorbuster-traffic-'));
    context.defer(() => rm(folder, { recursive: true, force: true }));
    const load = await makeLoad(context, values, folder);
    // So that a comparison shows when the file was edited between two runs.
    const digest = createHash('sha256').update(load.identity).digest('hex').slice(0, 8);

    return {
      scene: { Load: `${name} (${digest}): ${load.description}`, ...load.scene },

      async measure(variant) {
        await context.override(traffic.settingsOf(variant));
        await restorePricesAfterwards(context, load.repriced);
        const readStock = await limitStock(context, load.stock);
        await startAfresh(context, load.wanted, load.hot);
        const files = await signIn(context, load, folder);
        if (traffic.cluster === 'state') await context.sleep(VIEWS_ARRIVE_MS);
        const predicted = (traffic.predictable && (await load.predict?.())) || null;
        const span = await context.measure(traffic.cluster);
        const summary = await context.scope(async () => {
          if (typeof cap === 'number') await context.cap(traffic.cluster, cap, BOUNDED_WAIT_MS);
          return send(context, load, files);
        });
        const figures = readFigures(summary, await span.end(), load);

        context.progress('auditing');
        const { breaches } = await audit(rig.auditUrl, { state: rig.state });
        for (const { rule, detail } of breaches) context.progress(`${rule}: ${detail}`);
        return { ...figures, predicted, ...(await readStock(summary)), breaches: breaches.length };
      },
    };
  };
}

/** Creates the sessions here, so that k6 needs no admin token. Returns the files that hold them. */
async function signIn(context: LabContext, load: Load, folder: string): Promise<Load['variables']> {
  const shoppersFile = join(folder, 'shoppers.json');
  await writeFile(shoppersFile, JSON.stringify(await signInShoppers(context, load.shoppers)));
  if (!load.phases) return { SHOPPERS_FILE: shoppersFile };

  // k6's users can share only an array, so this is a hash table by the journey's number.
  const tokens = await signInCartUsers(context, load.signedIn.length);
  const buckets = tokens.map((): Record<number, string> => ({}));
  load.signedIn.forEach(
    (visit, index) => (buckets[visit % buckets.length]![visit] = tokens[index]!),
  );
  const accountsFile = join(folder, 'accounts.json');
  await writeFile(accountsFile, JSON.stringify(buckets));
  return { SHOPPERS_FILE: shoppersFile, ACCOUNTS_FILE: accountsFile };
}

async function send(context: LabContext, load: Load, files: Load['variables']): Promise<K6Summary> {
  context.progress(`k6 is sending ${load.description}`);
  const k6 = context.k6(load.script, { ...load.variables, ...files });
  const lastJourneySeconds = load.hasJourneys ? MAX_JOURNEY_SECONDS : 0;
  const overdue = AbortSignal.timeout((MAX_SECONDS + lastJourneySeconds + GRACE_SECONDS) * 1000);
  k6.stopOn(overdue, context.released);
  const summary = await k6.finished.catch((error: unknown) => {
    throw overdue.aborted
      ? new Error(`Traffic may last ${MAX_SECONDS / 60} minutes at most`)
      : error;
  });
  if (k6.exception) throw new Error(`The script threw ${k6.exception}`);
  if (!load.visits) await k6.inspect();
  return summary;
}

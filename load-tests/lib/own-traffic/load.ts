/** Prepares user-supplied traffic for k6: a plan of phases, or a k6 script. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TrafficFile } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { inParallel, type LabContext } from '@doorbuster/lab-runner';
import { Deadline } from '@doorbuster/service-kit';
import { usersFor } from '../traffic/crowd.js';
import { Timeline, type Plan, type StockLimit } from '../traffic/phases.js';
import { takeCensus } from './census.js';
import { TAIL_PRODUCTS } from './phases-file.js';

// This file runs from dist/, and k6 scripts stay in the source.
const PHASES_SCRIPT = new URL('../../../lib/own-traffic/phases.k6.ts', import.meta.url);
const SCRIPT_SHOPPERS = 500;
const PRICES_PER_CALL = 5000;
const TIMEOUT_MS = 10_000;

export interface Load {
  description: string;
  /** Equal for two loads that send the same requests. */
  identity: string;
  script: string;
  variables: Record<string, string | number>;
  /** How many sessions it shares out, and the numbers of the journeys that each need their own. */
  shoppers: number;
  signedIn: number[];
  /** The products that it may read, those that it makes hot, and those whose price it changes. */
  wanted: Set<number>;
  hot: number[];
  repriced: Set<number>;
  stock: StockLimit[];
  hasJourneys: boolean;
  /** The names of its phases, and their number of visits. Both are unknown for a script. */
  phases?: string[];
  visits?: number;
  /** Only for a log: how it was scaled, and the expected hottest ÷ median of the cache's shards. */
  scene?: Record<string, string>;
  predict?: () => Promise<number | null>;
}

export async function loadOfPhases(
  context: LabContext,
  asked: Plan,
  folder: string,
): Promise<Load> {
  const { shop, rig } = context;
  const plan = { ...asked, products: Math.min(asked.products, await shop.countProducts()) };
  const named = [
    ...plan.phases.map(({ name, hot }) => ({ name, ids: hot })),
    ...(plan.journeys ?? []).map(({ name, steps }) => ({
      name,
      ids: steps.flatMap((step) => (step.kind === 'product' && step.productId) || []),
    })),
  ];
  for (const { name, ids } of named) {
    await inParallel(ids, async (id) => {
      if (!(await shop.hasProduct(id))) throw new Error(`There is no product ${id}, for "${name}"`);
    });
  }
  const { wanted, repriced, hasBuyers, signedIn, peak, longestMs } = takeCensus(plan);
  const { visits, seconds, peakRate } = new Timeline(plan);
  const planFile = join(folder, 'plan.json');
  await writeFile(planFile, JSON.stringify(plan));
  const atOnce = plan.journeys
    ? `, with up to ${formatFigure(peak.journeys)} journeys at once`
    : '';
  return {
    description: `${formatFigure(visits)} visits in ${seconds} s, up to ${formatFigure(peakRate, '/s')}${atOnce}`,
    identity: JSON.stringify(plan),
    script: fileURLToPath(PHASES_SCRIPT),
    variables: {
      PLAN_FILE: planFile,
      JOURNEYS_AT_ONCE: peak.journeys,
      LONGEST_JOURNEY_MS: longestMs,
      ...(repriced.size > 0 && { ADMIN_TOKEN: rig.adminToken }),
    },
    shoppers: hasBuyers ? usersFor(peakRate, peak.journeys) : 1,
    signedIn,
    wanted,
    hot: named.flatMap(({ ids }) => ids),
    repriced,
    stock: plan.stock ?? [],
    hasJourneys: plan.journeys !== undefined,
    phases: plan.phases.map(({ name }) => name),
    visits,
  };
}

export async function loadOfScript(
  { shop }: LabContext,
  { name, text }: TrafficFile,
  seed: number,
  folder: string,
): Promise<Load> {
  const script = join(folder, /\.[cm]?js$/i.test(name) ? 'script.js' : 'script.ts');
  await writeFile(script, text);
  const products = Math.min(TAIL_PRODUCTS, await shop.countProducts());
  return {
    description: 'your k6 script',
    identity: text,
    script,
    variables: { PRODUCTS: products, SEED: seed },
    shoppers: SCRIPT_SHOPPERS,
    wanted: new Set(Array.from({ length: products }, (_, index) => index + 1)),
    hot: [],
    repriced: new Set(),
    signedIn: [],
    stock: [],
    hasJourneys: false,
  };
}

/** Restores these products' prices when the scope ends. It uses RPC, which works after an abort. */
export async function restorePricesAfterwards(
  context: LabContext,
  products: Set<number>,
): Promise<void> {
  const { catalog } = context.rig;
  const ids = [...products];
  while (ids.length > 0) {
    const batch = ids.splice(0, PRICES_PER_CALL);
    const prices = await catalog.pricing(batch, new Deadline(TIMEOUT_MS));
    context.defer(() =>
      inParallel(prices, ({ productId: id, priceCents }) =>
        catalog.change({ id, change: { priceCents } }, new Deadline(TIMEOUT_MS)),
      ),
    );
  }
}

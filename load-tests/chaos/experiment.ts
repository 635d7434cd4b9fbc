/**
 * One run, in a process of its own so that it can have a network of its own:
 * `experiment.js HOME HISTORY_FILE SEED MINUTES`. It starts a stack, runs the workload under the
 * faults, and saves the history. Whoever started it takes the stack down.
 */
import { writeFileSync } from 'node:fs';
import { waitFor } from '@doorbuster/cluster-ops';
import { Shop } from '@doorbuster/lab-runner';
import { Home, runOnExit, up } from '@doorbuster/native-stack';
import { missingAfter } from './checker/progress.js';
import { runRounds } from './faults/nemesis.js';
import { hasOwnNetwork } from './faults/network.js';
import { needsNamespace, planRounds, type PlannedFault } from './faults/schedule.js';
import { Stack } from './faults/stack.js';
import { HISTORY_FORMAT, now, type Fault, type History } from './history.js';
import {
  awaitSettled,
  findSessionsWithoutExpiry,
  ProcessWatch,
  readStoredData,
} from './observe.js';
import { Client } from './workload/client.js';
import { BROWSE_LIMIT, createFixtures, DROP_LIMIT, SETTINGS } from './workload/fixtures.js';
import { Workload } from './workload/workload.js';

/** Two gateways to disagree, and two each of the services that take locks. */
const SCALE = { gateway: 2, catalog: 2, checkout: 2, control: 0 };
const LEFT_OUT = ['token', 'name', 'description', 'category', 'placedAt', 'type', 'title'];

const report = (line: string): void => console.error(line);

async function run(stack: Stack, seed: number, minutes: number): Promise<History> {
  const { loadKey, adminToken } = stack.access;
  for (const [name, value] of Object.entries(SETTINGS)) {
    await stack.platform((platform) => platform.set(name, String(value)));
  }
  const urls = stack.gatewayUrls;
  const shop = new Shop(Object.values(urls), loadKey, new AbortController().signal);
  const fixtures = await createFixtures(shop, adminToken, minutes);

  const client = new Client(urls, loadKey);
  const watch = new ProcessWatch(stack.home, client.gateways);
  const workload = new Workload(client, fixtures, seed, adminToken);
  const serves = (since: number): Promise<boolean> =>
    waitFor('the shop to serve', () => missingAfter(client.ops, since).length === 0, {
      intervalMs: 250,
    });
  await serves(0);

  const planned = planRounds(seed, minutes);
  const isPossible = (fault: PlannedFault): boolean => hasOwnNetwork() || !needsNamespace(fault);
  const aim = (fault: PlannedFault): PlannedFault =>
    fault.kind === 'hold-stock' ? { ...fault, productId: fixtures.contended } : fault;
  const rounds = planned.map((round) => round.filter(isPossible).map(aim));
  const storm = { from: now(), to: now() };
  const announce = ({ from, kind, target }: Fault): void =>
    report(`${((from - storm.from) / 1000).toFixed(0).padStart(4)} s  ${kind} ${target}`);
  const faults: Fault[] = [];
  const immortalKeys = new Set<string>();
  for await (const round of runRounds(stack, rounds, announce)) {
    faults.push(...round);
    if (round.some(({ trouble }) => trouble)) continue;
    for (const key of await findSessionsWithoutExpiry(stack)) immortalKeys.add(key);
  }
  storm.to = now();

  report('Waiting for the orders to settle, and reading the stored data');
  const refusedOrderIds = faults.flatMap(({ orderIds = [] }) => orderIds);
  // If either times out, the checker says what is missing.
  await Promise.allSettled([serves(storm.to), awaitSettled(stack, refusedOrderIds)]);
  await workload.stop();
  const books = await readStoredData(stack);
  watch.stop();
  return {
    ...{ format: HISTORY_FORMAT, seed, minutes, browseLimit: BROWSE_LIMIT, storm, faults, books },
    supplied: fixtures.supplied,
    stapleId: fixtures.staple,
    drop: { productId: fixtures.drop, perAccountLimit: DROP_LIMIT },
    skipped: planned.flat().filter((fault) => !isPossible(fault)),
    ops: client.ops.sort((a, b) => a.sentAt - b.sentAt),
    heard: workload.heard,
    stalls: watch.stalls,
    exits: watch.exits,
    immortalKeys: [...immortalKeys],
  };
}

const [homePath, historyFile, seed, minutes] = process.argv.slice(2);
const home = new Home(homePath);
// If the parent process is killed, this process exits, and the supervisor then stops the stack.
process.stdin.on('close', () => process.exit(1)).resume();
runOnExit('rm -f "$1"', [home.wanted.path]);

try {
  await up(home, report, { scale: SCALE });
  const history = await run(new Stack(home), Number(seed), Number(minutes));
  const brief = (key: string, value: unknown): unknown =>
    LEFT_OUT.includes(key) ? undefined : value;
  writeFileSync(historyFile!, JSON.stringify(history, brief));
  process.exit(0);
} catch (error) {
  report((error as Error).message);
  process.exit(1);
}

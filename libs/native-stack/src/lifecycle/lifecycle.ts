// The `up`, `down` and `reset` commands. Every step of a start is idempotent, so the next `up`
// completes a start that was interrupted.
import { renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { nodeNamesOf } from '../plan/addresses.js';
import { assignPorts } from '../plan/assign-ports.js';
import { makeDirectory, type Home, type Secrets } from '../home/home.js';
import { machineWarnings } from '../os/machine-limits.js';
import { readdressNodes } from '../servers/nodes-conf.js';
import { setFrontDoor, wantsNginx } from '../plan/front-door.js';
import { isOn, readOptions, type Options } from '../plan/options.js';
import { defaultRedisNodes, NO_PORT, scaleReplicas, type Plan } from '../plan/plan.js';
import { initPostgres } from '../servers/postgres-server.js';
import { postgresOptions, processSpecs } from './process-specs.js';
import { postgresMajorOf, serversForData } from '../programs/for-data.js';
import { ensurePrograms } from '../programs/for-stack.js';
import { ensureProgram, type Report } from '../programs/install.js';
import { awaitDatabase, awaitReady } from './readiness.js';
import { RollingRestart } from './rolling-restart.js';
import { killEverything, startSupervisor, stopEverything } from '../supervisor/control.js';
import type { ProcessSpec } from '../supervisor/records.js';

/** With retries, since the child of a killed Redis node may still be writing its snapshot. */
const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

export interface UpRequest {
  /** Service → replicas. */
  scale?: Record<string, number>;
  debug?: boolean;
}

/** Starts what is missing, replaces what is out of date, and returns when the shop serves. */
export async function up(home: Home, report: Report, request: UpRequest = {}): Promise<void> {
  const options = await readOptions(report);
  await home.change(report, async (secrets) => {
    const programs = await ensurePrograms(report, serversForData(home));
    await apply(home, await nextPlan(home, report, programs, options, request), secrets, report);
  });
}

export async function down(home: Home, report: Report): Promise<void> {
  if (home.secrets.read()) await home.change(report, () => stopEverything(home));
}

/** A fresh shop with the same addresses, secrets and scale. */
export async function reset(home: Home, report: Report, given?: Options): Promise<void> {
  const options = given ?? (await readOptions(report));
  await home.change(report, async (secrets) => {
    const running = home.isSupervised() ? home.plan.read() : undefined;
    const programs = await ensurePrograms(report, { k6: running?.programs.k6 });
    await killEverything(home);
    const deleted = rm(discardData(home), REMOVAL).catch((error: Error) => report(error.message));
    const plan = await nextPlan(home, report, programs, { ...running?.options, ...options }, {});
    await apply(home, plan, secrets, report);
    await deleted;
  });
}

/**
 * Edits the plan of a running stack and applies it. Give a new process NO_PORT for its ports;
 * a new Redis node joins its cluster. With no edit, it restarts the services whose code changed.
 */
export async function changePlan(
  home: Home,
  report: Report,
  edit: (plan: Plan) => void | Promise<void> = () => {},
): Promise<void> {
  await home.change(report, async (secrets) => {
    const { plan } = home.running();
    await edit(plan);
    // A plan from an earlier version may lack a kind of port.
    plan.replicas = scaleReplicas(plan.replicas, {});
    await apply(home, plan, secrets, report);
  });
}

async function nextPlan(
  home: Home,
  report: Report,
  programs: Plan['programs'],
  given: Options,
  { scale = {}, debug = false }: UpRequest,
): Promise<Plan> {
  const old = home.plan.read();
  // A running shop keeps its options, so that an `up` from another shell does not change its ports.
  const options = { ...(home.isSupervised() && old?.options), ...given };
  const plan: Plan = {
    portBlock: old?.portBlock,
    programs,
    options,
    debug,
    postgres: old?.postgres ?? { id: 'postgres', port: NO_PORT },
    nginx: old?.nginx,
    prometheus: isOn(options, 'PROMETHEUS')
      ? {
          id: 'prometheus',
          port: old?.prometheus?.port ?? NO_PORT,
          command: await ensureProgram('prometheus', report),
        }
      : undefined,
    redis: old?.redis ?? defaultRedisNodes(),
    retiredPorts: home.isSupervised() ? old?.retiredPorts : undefined,
    replicas: scaleReplicas(old?.replicas ?? [], scale),
  };
  setFrontDoor(plan, wantsNginx(options) ? await ensureProgram('nginx', report) : undefined);
  return plan;
}

async function apply(home: Home, plan: Plan, secrets: Secrets, report: Report): Promise<void> {
  if (home.isSupervised() && plan.nginx?.id !== home.plan.read()?.nginx?.id) {
    report("Stopping the shop, because NGINX gives the shop's port to another process");
    await stopEverything(home);
  }
  const isColdStart = !home.isSupervised();
  const isFirstStart = isColdStart && !postgresMajorOf(home);
  if (isColdStart) await stopEverything(home); // The orphans of a supervisor that was killed.

  const releasePorts = await assignPorts(home, plan, home.plan.read()?.options ?? {}, report);
  try {
    home.plan.write(plan);
    home.nodeNames.write(nodeNamesOf(plan));
    if (isColdStart) {
      for (const warning of machineWarnings()) report(warning);
      report('Starting Postgres, two Redis Clusters and the services');
      readdressNodes(home, plan.redis);
    }
    const [, specs] = await Promise.all([
      isColdStart && initPostgres(postgresOptions(home, plan, secrets)),
      processSpecs(home, plan, secrets),
    ]);
    const want = (specs: ProcessSpec[]): void =>
      home.wanted.write({ portBlock: plan.portBlock!, specs });
    // The slowest services start first: the gateway loads the most code, and catalog seeds the
    // products.
    const early = specs.filter(({ id, tier }) => tier !== 'service' || id === 'catalog-1');
    const restart = await RollingRestart.plan(home, plan.replicas, specs);
    want(isFirstStart ? early : restart.specs);
    if (isColdStart) startSupervisor(home);
    await awaitDatabase(home);
    want(restart.specs);
    await restart.run(want, report);
    await awaitReady(home);
  } catch (error) {
    if (isColdStart) await stopEverything(home);
    throw error;
  } finally {
    releasePorts();
  }
}

/**
 * Renames the data directory and returns its new path. A rename is atomic, so an interrupted reset
 * never leaves part of the data.
 */
function discardData(home: Home): string {
  const discarded = `${home.data}.discarded`;
  rmSync(discarded, REMOVAL);
  renameSync(home.data, discarded);
  makeDirectory(home.data);

  // Nodes that were added or removed by hand go back to the standard layout.
  const plan = home.plan.read();
  if (plan) {
    const redis = defaultRedisNodes().map((node) => {
      const { port, busPort } = plan.redis.find(({ id }) => id === node.id) ?? node;
      return { ...node, port, busPort };
    });
    home.plan.write({ ...plan, redis });
  }
  return discarded;
}

// up, down and reset. Each step of a start looks at what is there before it acts, so a start that
// was interrupted anywhere is resumed by the next.
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { assignPorts } from './assign-ports.js';
import { makeDirectory, type Home, type Secrets } from './home.js';
import { readdressNodes } from './nodes-conf.js';
import { readOptions, type Options } from './options.js';
import { defaultRedisNodes, NO_PORT, scaleReplicas, type Plan } from './plan.js';
import { initPostgres } from './postgres-server.js';
import { postgresOptions, processSpecs } from './process-specs.js';
import { findProgram } from './programs/find.js';
import { ensureProgram, type Report } from './programs/install.js';
import { wantsPrometheus } from './prometheus.js';
import { awaitReady } from './readiness.js';
import { startSupervisor, stopEverything } from './supervisor/control.js';

export interface UpRequest {
  /** Service → replicas. */
  scale?: Record<string, number>;
  debug?: boolean;
}

/** Starts what is missing, replaces what is out of date, and returns when the shop serves. */
export async function up(home: Home, report: Report, request: UpRequest = {}): Promise<void> {
  const options = await readOptions(report);
  await home.change(report, async (secrets) =>
    apply(home, await nextPlan(home, report, options, request), secrets, report),
  );
}

export async function down(home: Home, report: Report): Promise<void> {
  if (home.secrets.read()) await home.change(report, () => stopEverything(home));
}

/** A fresh shop with the same addresses, secrets and scale. */
export async function reset(home: Home, report: Report, given?: Options): Promise<void> {
  const options = given ?? (await readOptions(report));
  await home.change(report, async (secrets) => {
    const remembered = home.isSupervised() ? home.plan.read()?.options : {};
    await stopEverything(home);
    wipeData(home);
    const plan = await nextPlan(home, report, { ...remembered, ...options }, {});
    await apply(home, plan, secrets, report);
  });
}

/**
 * Edits the plan of a running stack and carries it out. A new member takes NO_PORT for its ports;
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
    await apply(home, plan, secrets, report);
  });
}

async function nextPlan(
  home: Home,
  report: Report,
  given: Options,
  { scale = {}, debug = false }: UpRequest,
): Promise<Plan> {
  const old = home.plan.read();
  // A running shop keeps its options, so that an `up` from another shell does not move it.
  const options = { ...(home.isSupervised() && old?.options), ...given };
  return {
    portBlock: old?.portBlock,
    programs: await ensurePrograms(home, report),
    options,
    debug,
    postgres: old?.postgres ?? { id: 'postgres', port: NO_PORT },
    prometheus: wantsPrometheus(options)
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
}

async function ensurePrograms(home: Home, report: Report): Promise<Plan['programs']> {
  const redisServer = await ensureProgram('redis-server', report);
  const redisCli = await ensureProgram('redis-cli', report);

  // Data files can be read only by the major version that wrote them.
  const versionFile = join(home.dataOf('postgres'), 'data/PG_VERSION');
  const major = existsSync(versionFile) ? readFileSync(versionFile, 'utf8').trim() : undefined;
  const [postgres] = major
    ? (findProgram('postgres', major)?.command ?? [])
    : await ensureProgram('postgres', report);
  if (!postgres) {
    throw new Error(`The data needs Postgres ${major}. Install that, or run ./doorbuster reset`);
  }

  const k6 = await ensureProgram('k6', report).catch((error: Error) => {
    report(`${error.message}\nThe shop runs without k6, but the labs do not.`);
    return undefined;
  });
  return { redisServer, redisCli, postgres, k6 };
}

async function apply(home: Home, plan: Plan, secrets: Secrets, report: Report): Promise<void> {
  const cold = !home.isSupervised();
  if (cold) await stopEverything(home); // The orphans of a supervisor that was killed.

  const releasePorts = await assignPorts(home, plan, home.plan.read()?.options ?? {}, report);
  try {
    home.plan.write(plan);
    if (cold) {
      report('Starting Postgres, two Redis Clusters and the services');
      readdressNodes(home, plan.redis);
    }
    const [, specs] = await Promise.all([
      cold && initPostgres(postgresOptions(home, plan, secrets)),
      processSpecs(home, plan, secrets),
    ]);
    home.wanted.write({ portBlock: plan.portBlock!, specs });
    if (cold) startSupervisor(home);
    await awaitReady(home);
  } catch (error) {
    if (cold) await stopEverything(home);
    throw error;
  } finally {
    releasePorts();
  }
}

function wipeData(home: Home): void {
  // Renamed first: half a data directory would be worse than all of it or none.
  const discarded = `${home.data}.discarded`;
  const remove = (): void => rmSync(discarded, { recursive: true, force: true });
  remove();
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
  remove();
}

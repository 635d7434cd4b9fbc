import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  ensureProgram,
  findProgram,
  Home,
  installAdvice,
  PROGRAMS,
  readOptions,
} from '@doorbuster/native-stack';
import {
  machineWarnings,
  requirement,
  serversForData,
  STACK_PROGRAMS,
  wantsNginx,
  type ProgramName,
} from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { inspectMemory, runShortLab } from '../../lab/workshop-checks.js';
import { diskProblems } from '../../shop/disk-problems.js';
import { printTable, report } from '../../terminal/output.js';

const NEEDED_DISK_GB = 1;

/** `inspect` says what it found, or throws what is wrong and how to fix it. */
interface Check {
  name: string;
  optional?: boolean;
  inspect(): string | Promise<string>;
}

export function define(command: Command): void {
  command.option('--workshop', 'also fetch every program, check memory and run a short lab');
  command.action(async ({ workshop = false }: { workshop?: boolean }) => {
    const home = new Home();
    const checks: Check[] = [
      { name: 'node', inspect: () => process.versions.node },
      ...(Object.keys(PROGRAMS) as ProgramName[]).map((name) => programCheck(name, workshop)),
      { name: 'options', inspect: inspectOptions },
      { name: 'limits', optional: true, inspect: inspectLimits },
      { name: 'home', inspect: () => inspectHome(home) },
      { name: 'data', inspect: () => inspectData(home) },
      ...(workshop
        ? [
            { name: 'memory', inspect: inspectMemory },
            { name: 'lab', inspect: () => runShortLab(home) },
          ]
        : []),
      { name: 'shop', inspect: () => inspectShop(home) },
    ];
    const rows: string[][] = [];
    for (const check of checks) {
      try {
        rows.push(['ok', check.name, await check.inspect()]);
      } catch (error) {
        if (!check.optional) process.exitCode = 1;
        rows.push([check.optional ? 'optional' : 'PROBLEM', check.name, (error as Error).message]);
      }
    }
    printTable([], rows);
    if (workshop && !process.exitCode) console.log('\nReady: no network is needed from here on.');
  });
}

function programCheck(name: ProgramName, fetch: boolean): Check {
  return {
    name,
    optional: !STACK_PROGRAMS.some((needed) => needed === name),
    async inspect() {
      if (fetch) await ensureProgram(name, report);
      const found = findProgram(name);
      if (!found) throw new Error(`Found no ${requirement(name)}. ${installAdvice(name)}`);
      return `${found.version}  ${found.command.join(' ')}`;
    },
  };
}

async function inspectOptions(): Promise<string> {
  const options = await readOptions(report);
  wantsNginx(options); // It throws if they contradict each other.
  const pairs = Object.entries(options).map((option) => option.join('='));
  return pairs.join(' ') || 'all at their defaults';
}

function inspectLimits(): string {
  const warnings = machineWarnings();
  if (warnings.length > 0) throw new Error(warnings.join('\n'));
  return 'enough memory, open files and waiting connections';
}

function inspectData(home: Home): string {
  const servers = Object.values(serversForData(home)).filter((server) => server !== undefined);
  if (servers.length === 0) return 'none yet';
  return `opens with ${servers.map(({ command }) => command.join(' ')).join(' and ')}`;
}

function inspectHome({ path }: Home): string {
  let existing = path;
  while (!existsSync(existing)) existing = dirname(existing);
  accessSync(existing, constants.W_OK);
  const { bavail, bsize } = statfsSync(existing);
  const freeGb = (bavail * bsize) / 1e9;
  const finding = `${path}, ${freeGb.toFixed(1)} GB free`;
  if (freeGb >= NEEDED_DISK_GB) return finding;
  throw new Error(
    `${finding}. Free some space, or set DOORBUSTER_HOME to a directory on another disk.`,
  );
}

async function inspectShop(home: Home): Promise<string> {
  const live = home.livePids();
  if (!home.isSupervised()) {
    if (live.size === 0) return 'not running';
    throw new Error(`${live.size} processes run without a supervisor. Run ./doorbuster up`);
  }
  const dead = (home.processes.read() ?? []).map(({ id }) => id).filter((id) => !live.has(id));
  const problems = await diskProblems();
  if (dead.length > 0) {
    problems.push(`Down: ${dead.join(', ')}. See ./doorbuster logs ${dead.join(' ')}`);
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
  return `${live.size} processes running`;
}

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../home/lock.js';
import { isRoot, programCache } from '../paths.js';
import { runOnExit } from '../throwaway/exit-script.js';
import { cachePrefix, findProgram, onPath } from './find.js';
import { downloadK6, K6_RELEASE } from './k6-release.js';
import { runStep, type Run } from './run-step.js';
import { EMULATOR, needsEmulator, PROGRAMS, type ProgramName } from './table.js';

/** Tells the user what is going on. */
export type Report = (message: string) => void;

interface Installer {
  source: string;
  /** The command that a person would type for the same result. */
  description: string;
  /** We never call sudo, so for other users this is only advice. */
  needsRoot?: boolean;
  install(run: Run): Promise<void>;
}

/** Returns the command that runs a program, installing the program first if it is missing. */
export async function ensureProgram(
  name: ProgramName,
  report: Report = console.error,
): Promise<string[]> {
  const present = findProgram(name);
  if (present) return present.command;

  mkdirSync(programCache(), { recursive: true });
  return withLock(join(programCache(), 'install.lock'), report, async () => {
    let found = findProgram(name);
    for (const installer of installersOf(name)) {
      if (found || (installer.needsRoot && !isRoot)) continue;
      await install(name, installer).catch((error: Error) => report(error.message));
      found = findProgram(name);
    }
    if (!found) throw new Error(`Could not get ${requirement(name)}. ${installAdvice(name)}`);
    return found.command;
  });
}

function install(name: ProgramName, installer: Installer): Promise<void> {
  const label = `Installing ${name} from ${installer.source}`;
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return runStep(label, join(programCache(), 'install.log'), (run) => installer.install(run), {
    env,
  });
}

export function requirement(name: ProgramName): string {
  const { minimum } = PROGRAMS[name];
  return minimum ? `${name} ${minimum.join('.')} or later` : name;
}

export function installAdvice(name: ProgramName): string {
  const ways = installersOf(name).map(({ description, needsRoot }) =>
    needsRoot && !isRoot ? `sudo ${description}` : description,
  );
  return ways.length > 0
    ? `To install it: ${ways.join('; or: ')}`
    : 'Put it on the PATH, or install Homebrew or micromamba and try again.';
}

/** The ways to get a program on this machine, best first. */
function installersOf(name: ProgramName): Installer[] {
  const { apt, aptService, brew } = PROGRAMS[name];
  const release = {
    source: 'GitHub',
    description: `download ${K6_RELEASE.url}/${K6_RELEASE.archive}`,
    install: () => downloadK6(cachePrefix(name)),
  };
  return [
    apt && withApt(apt, aptService),
    brew && withBrew(brew),
    withConda(name),
    name === 'k6' ? release : undefined,
  ].filter((installer) => installer !== undefined);
}

function withApt(packages: string[], service?: string): Installer | undefined {
  if (!onPath('apt-get')) return undefined;
  const aptGet = ['apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=300'];
  return {
    source: 'apt',
    description: `apt-get install ${packages.join(' ')}`,
    needsRoot: true,
    async install(run) {
      // One unreachable source fails the update, though the others may have what we need.
      await run([...aptGet, 'update']).catch(() => {});
      // Until this is done, apt refuses to work after an interrupted install.
      await run(['dpkg', '--configure', '--pending']).catch(() => {});
      const unwanted = service && !existsSync(`/etc/init.d/${service}`);
      const install = (): Promise<void> =>
        run([...aptGet, 'install', '-y', '--no-install-recommends', ...packages]);
      // Disable the system service only if this install adds it.
      if (!unwanted) return install();
      await withoutStartingServices(install);
      // The machine's own policy may have let it start. Both commands also act on systemd.
      await run(['invoke-rc.d', service, 'stop']);
      await run(['update-rc.d', service, 'disable']);
    },
  };
}

/** A Debian package starts its service, unless this script forbids that with exit code 101. */
const SERVICE_POLICY = '/usr/sbin/policy-rc.d';

async function withoutStartingServices(install: () => Promise<void>): Promise<void> {
  if (existsSync(SERVICE_POLICY)) return install();
  const removal = runOnExit('rm -f "$1"', [SERVICE_POLICY]);
  writeFileSync(SERVICE_POLICY, '#!/bin/sh\nexit 101\n', { mode: 0o755 });
  await install().finally(() => removal.execute());
}

function withBrew(formula: string[]): Installer | undefined {
  const command = ['brew', 'install', ...formula];
  if (!onPath('brew')) return undefined;
  return { source: 'Homebrew', description: command.join(' '), install: (run) => run(command) };
}

function withConda(name: ProgramName): Installer | undefined {
  const program = PROGRAMS[name];
  const tool = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!tool || !program.conda) return undefined;

  const emulated = needsEmulator(program);
  const [qemu = '', , libraries = ''] = EMULATOR.command;
  const lacksEmulator = emulated && !(onPath(qemu) && existsSync(join(libraries, 'lib')));
  const emulator = lacksEmulator ? withApt(EMULATOR.apt) : undefined;
  if (lacksEmulator && !emulator) return undefined;

  const prefix = cachePrefix(name, { emulated });
  const command = [
    ...[tool, 'create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge'],
    ...(emulated ? ['--platform', 'linux-64'] : []),
    program.conda,
  ];
  return {
    source: 'conda-forge',
    description: [emulator?.description, command.join(' ')].filter(Boolean).join(' && '),
    needsRoot: lacksEmulator,
    async install(run) {
      await emulator?.install(run);
      rmSync(prefix, { recursive: true, force: true }); // An interrupted install may have left it.
      await run(command);
    },
  };
}

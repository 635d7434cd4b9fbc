import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { programCache } from '../paths.js';
import { postgresUser } from '../servers/postgres-user.js';
import { EMULATOR, needsEmulator, PROGRAMS, type ProgramName } from './table.js';

export interface FoundProgram {
  /** The program, after its emulator if it needs one. Arguments go on the end. */
  command: string[];
  version: string;
  /** All that it printed when it was asked for its version. */
  banner: string;
}

export interface Wanted {
  /** A command to try before those on the PATH. */
  preferred?: string[];
  accepts?: (found: FoundProgram) => boolean;
}

const pathDirectories = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export function onPath(file: string): string | undefined {
  return pathDirectories()
    .map((directory) => resolve(directory, file))
    .find((path) => existsSync(path));
}

/** The prefix that we install a program under, when no system package has it. */
export function cachePrefix(name: ProgramName, { emulated = false } = {}): string {
  return join(programCache(), `${PROGRAMS[name].conda ?? name}${emulated ? '-x86-64' : ''}`);
}

/** The first copy that runs here, is new enough and is accepted. */
export function findProgram(
  name: ProgramName,
  { preferred, accepts = () => true }: Wanted = {},
): FoundProgram | undefined {
  const { versionFlag, minimum: [minMajor, minMinor] = [0, 0] } = PROGRAMS[name];
  const user = name === 'postgres' ? postgresUser() : undefined;

  for (const command of [...(preferred ? [preferred] : []), ...candidates(name)]) {
    const [file = '', ...args] = [...command, versionFlag];
    const { stdout, stderr, status } = spawnSync(file, args, {
      cwd: '/',
      timeout: 60_000,
      ...user,
    });
    // nginx prints its version on stderr.
    const banner = String(stdout) + (status === 0 ? String(stderr) : '');
    // conda-forge builds Compose without its version number.
    if (/version dev$/m.test(banner)) return { command, version: 'dev', banner };
    const match = /(\d+)\.(\d+)(\.\d+)?/.exec(banner);
    if (!match) continue;
    const found = { command, version: match[0], banner };
    const aboveMinimum = Number(match[1]) - minMajor || Number(match[2]) - minMinor;
    if (aboveMinimum >= 0 && accepts(found)) return found;
  }
  return undefined;
}

function candidates(name: ProgramName): string[][] {
  const program = PROGRAMS[name];
  const directories = [
    ...pathDirectories(),
    ...(program.directories ?? []).flatMap(expandVersion),
    join(cachePrefix(name), 'bin'),
  ];
  const within = (directory: string): string[] =>
    program.files.map((file) => resolve(directory, file)).filter((path) => existsSync(path));

  // Resolve symlinks for Postgres, because initdb is next to the real file. Do not for Redis, whose
  // behaviour depends on the name of its executable.
  const native = directories
    .flatMap(within)
    .map((path) => [name === 'postgres' ? realpathSync(path) : path]);
  const emulated = needsEmulator(program)
    ? within(join(cachePrefix(name, { emulated: true }), 'bin'))
    : [];
  return [...native, ...emulated.map((path) => [...EMULATOR.command, path])];
}

/** `/a/pg-*` + `/bin` → the directories of that shape, newest version first. */
function expandVersion(pattern: string): string[] {
  const [head = '', tail] = pattern.split('*');
  if (tail === undefined) return [pattern];
  const [parent, prefix] = head.endsWith('/') ? [head, ''] : [dirname(head), basename(head)];
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((entry) => entry.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((entry) => join(parent, entry, tail));
}

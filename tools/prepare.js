// Installs the npm packages and builds, each only when it is out of date. This runs before every
// command, and before anything is installed: it must be quick, and use nothing but Node.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { checkMachine } from './check-machine.js';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

const SOURCES = [
  'apps',
  'libs',
  'infra/containers',
  'load-tests',
  'tsconfig.json',
  'tsconfig.base.json',
];
const NOT_SOURCES = /^(\.|node_modules$)|\.(md|yaml|test\.ts)$/;
const BUILD_STAMP = join(ROOT, 'node_modules/.doorbuster-build');
const LOCK = join(ROOT, '.prepare.lock');

export async function prepare() {
  checkMachine();
  // An installed package comes built, without build tools.
  if (!fs.existsSync(join(ROOT, 'tsconfig.json'))) return;
  if (isInstalled() && isBuilt()) return;
  await lock();
  try {
    if (!isInstalled()) await npm('Installing the npm packages', 'ci', '--include=dev');
    if (!isBuilt()) {
      const { digest } = fingerprint(SOURCES); // Before the build, so that an edit during it counts.
      await npm('Building', 'run', '--silent', 'build');
      fs.writeFileSync(BUILD_STAMP, `${digest} ${fingerprint(SOURCES).outputs}`);
    }
  } finally {
    fs.unlinkSync(LOCK);
  }
}

async function npm(label, ...args) {
  // By its path, because no package is installed yet.
  const { runStep } = await import('../libs/native-stack/src/programs/run-step.js');
  await runStep(label, join(ROOT, 'setup.log'), (run) => run(['npm', ...args]), { cwd: ROOT });
}

/** npm lists what it installed in node_modules/.package-lock.json, once it has finished. */
function isInstalled() {
  const packagesIn = (file) => JSON.parse(readIfExists(join(ROOT, file)) ?? '{}').packages ?? {};
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      !path.includes('node_modules/') ||
      (installed[path] ? installed[path].version === version : optional),
  );
}

function isBuilt() {
  const { digest, outputs } = fingerprint(SOURCES);
  return readIfExists(BUILD_STAMP) === `${digest} ${outputs}`;
}

/** A digest of the sources' names and times, and a count of dist/ folders, to notice one deleted. */
export function fingerprint(sources) {
  const hash = createHash('sha256');
  let outputs = 0;
  const visit = (path) => {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return void hash.update(`${path} ${stats?.mtimeMs}\n`);
    for (const name of fs.readdirSync(path)) {
      if (name === 'dist') outputs++;
      else if (!NOT_SOURCES.test(name)) visit(join(path, name));
    }
  };
  for (const source of sources) visit(join(ROOT, source));
  return { digest: hash.digest('hex'), outputs };
}

export function readIfExists(path) {
  return fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined;
}

/** Stops two commands from installing at once. The lock is a symlink to its holder's pid. */
async function lock() {
  for (let told = false; ; await sleep(200)) {
    try {
      return fs.symlinkSync(String(process.pid), LOCK);
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    try {
      const holder = Number(fs.readlinkSync(LOCK));
      if (!mayHoldLock(holder)) fs.unlinkSync(LOCK);
      else if (!told) {
        console.error(`Waiting for the set-up in process ${holder}. If it is none, delete ${LOCK}`);
        told = true;
      }
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
  }
}

/** A killed set-up leaves its lock behind. Its pid may since have been reused, even by us. */
function mayHoldLock(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    // The process is another user's, so it cannot have made a link that is ours.
    return error.code === 'EPERM' && fs.lstatSync(LOCK).uid !== process.getuid();
  }
}

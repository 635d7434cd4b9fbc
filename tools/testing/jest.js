import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { join } from 'node:path';
import { runOnExit } from '@doorbuster/native-stack';
import { ROOT } from '../prepare.js';

const JEST = join(ROOT, 'node_modules/jest/bin/jest.js');

/** On a busy CPU this gets a tenth of the time, which is enough to keep a test's servers alive. */
const LOW_PRIORITY = 10;

/** A Jest worker can miss the first signal. */
const STOP_GROUP = 'kill -s TERM -- "-$1" && sleep 2 && kill -s KILL -- "-$1"';

/** The absolute paths of the test files that these Jest arguments select. */
export function listTests(args) {
  const selection = args.filter((arg) => !/^--(watch|json|outputFile=)/.test(arg));
  const options = { cwd: ROOT, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] };
  try {
    const output = execFileSync(process.execPath, [JEST, '--listTests', ...selection], options);
    return output.split('\n').filter((line) => line.startsWith(ROOT));
  } catch {
    return []; // Jest explains a wrong argument when it is asked to run the tests.
  }
}

/**
 * Runs Jest. If it fails, so will this process, after its remaining work.
 * `plainOutput` turns off Jest's live display, which would erase the lines of a second Jest.
 * `lowPriority` lets other tests have the CPU first. `env` adds variables.
 */
export async function runJest(args, { plainOutput = false, lowPriority = false, env } = {}) {
  const jest = spawn(process.execPath, [JEST, ...args], {
    cwd: ROOT,
    env: { ...process.env, ...env, ...(plainOutput && { TERM: 'dumb' }) },
    stdio: 'inherit',
    detached: lowPriority,
  });
  // Ctrl-C does not reach a detached process.
  const stop = lowPriority ? runOnExit(STOP_GROUP, [String(jest.pid)]) : undefined;
  if (lowPriority) void lowerPriority(jest.pid);
  const [exitCode] = await once(jest, 'exit');
  await stop?.execute();
  if (exitCode !== 0) process.exitCode = 1;
}

/**
 * Linux may share the CPU between sessions first (autogroup), and each stack is a session. So the
 * process must be detached, which gives it a session with a priority of its own.
 */
async function lowerPriority(pid) {
  setPriority(pid, Math.max(LOW_PRIORITY, getPriority()));
  await writeFile(`/proc/${pid}/autogroup`, String(LOW_PRIORITY)).catch(() => undefined);
}

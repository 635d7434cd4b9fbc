// This is JavaScript and uses nothing but Node, because tools/prepare.js needs it before any build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readFileSync, writeSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import { clearInterval, setInterval } from 'node:timers';

const DOT_EVERY_MS = 2000;
const LINES_SHOWN = 30;

/** @typedef {(command: string[]) => Promise<void>} Run */

/**
 * Shows one step of the set-up as one line, which grows by a dot every two seconds. The output of
 * its commands goes to `logFile`, and its end is part of the error if the step fails.
 *
 * @param {string} label
 * @param {string} logFile
 * @param {(run: Run) => Promise<void>} work
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<void>}
 */
export async function runStep(label, logFile, work, options) {
  const log = openSync(logFile, 'a');
  const [startedAt, firstByte] = [performance.now(), fstatSync(log).size];
  /** @type {Run} */
  const run = async ([file = '', ...args]) => {
    writeSync(log, `$ ${[file, ...args].join(' ')}\n`);
    const child = spawn(file, args, { ...options, stdio: ['ignore', log, log] });
    const [code, signal] = await once(child, 'exit');
    if (code !== 0) throw new Error(`${file} ended with ${signal ?? `exit code ${code}`}`);
  };

  // To stderr, since stdout may be carrying JSON.
  process.stderr.write(`${label} .`);
  const dots = setInterval(() => process.stderr.write('.'), DOT_EVERY_MS);
  try {
    await work(run);
    process.stderr.write(` ${Math.ceil((performance.now() - startedAt) / 1000)} s\n`);
  } catch (cause) {
    process.stderr.write(' failed\n');
    const lines = String(readFileSync(logFile).subarray(firstByte)).trimEnd().split('\n');
    const summary = `${/** @type {Error} */ (cause).message}. The whole output is in ${logFile}`;
    throw new Error([summary, ...lines.slice(-LINES_SHOWN)].join('\n'), { cause });
  } finally {
    clearInterval(dots);
    closeSync(log);
  }
}

// Runs tests on code that is already built, after installing the programs that those tests use.
// `--fast` selects the fast tier. All other arguments go to Jest.
import { statSync } from 'node:fs';
import { relative } from 'node:path';
import { ensureProgram } from '@doorbuster/native-stack';
import { ROOT } from '../prepare.js';
import { listTests, runJest } from './jest.js';
import { isFast, needsOf } from './needs.js';

/** The services that have two replicas in the shared stack. */
const REPLICATED = ['gateway', 'catalog', 'checkout', 'checkout-worker', 'notification'];

/** End-to-end tests that generate load, or that allow no failed request. They get the CPU first. */
const NEEDS_WHOLE_MACHINE =
  /^e2e\/(labs\/(?!pattern-labs)|.*\/(bulkheads|chaos|endurance|rolling-restart|topology)\.)/;

/** End-to-end tests that start no shop, so they can run with the unit tests. */
const LIKE_A_UNIT_TEST = /^e2e\/(packages\/|docs\/(exercises|links)\.)/;

/** Files that would hold the shared stack for a long time. */
const ON_SECOND_STACK = /^e2e\/.*\/(events|freshness|outages|pattern-labs)\./;

/** The slowest files with a stack of their own. */
const SLOWEST = /^e2e\/.*\/(order-faults|ranking|stack)\./;

const fastOnly = process.argv.includes('--fast');
const args = process.argv
  .slice(2)
  .filter((arg) => arg !== '--fast')
  // A file in e2e/ can be named without its subfolder: `e2e/cli` finds e2e/operations/cli.test.ts.
  .map((arg) => arg.replace(/^e2e\//, 'e2e/([^/]+/)?'));

const selected = listTests(args);
const tests = selected
  .filter((file) => !fastOnly || isFast(file))
  .map((file) => ({ path: relative(ROOT, file), bytes: statSync(file).size, ...needsOf(file) }));

await installPrograms();
if (tests.length === 0 || args.some((arg) => arg.startsWith('-'))) await runAsGiven();
else await runInStages();

/** This happens before Jest starts, so that no download counts against a test's time limit. */
async function installPrograms() {
  for (const name of new Set(tests.flatMap(({ programs }) => programs))) {
    await ensureProgram(name).catch(({ message }) => {
      console.error(`${message}\nThe tests that need ${name} will fail.`);
    });
  }
}

/** With Jest options such as `-t` or `--watch`, one Jest runs the files one at a time. */
function runAsGiven() {
  const skipped = fastOnly ? selected.filter((file) => !isFast(file)) : [];
  const ignore = skipped.map((file) => `--testPathIgnorePatterns=${relative(ROOT, file)}`);
  return withStackFor(tests, (env) => runJest(['--runInBand', ...args, ...ignore], { env }));
}

/**
 * First the end-to-end tests that can share the machine. Then those that cannot, one at a time.
 * They leave half of the CPU idle, and the unit tests get that half.
 */
async function runInStages() {
  const unit = tests.filter(({ path }) => !path.startsWith('e2e/') || LIKE_A_UNIT_TEST.test(path));
  const alone = tests.filter(({ path }) => NEEDS_WHOLE_MACHINE.test(path));
  const others = tests.filter((test) => !unit.includes(test) && !alone.includes(test));
  // Tests inject faults into a shared stack, so only one file may use it at a time. That makes its
  // lane the longest, and a run of all tests shortens it with a second stack.
  const sharing = others.filter(({ usesSharedStack }) => usesSharedStack);
  const isSplit = args.length === 0 && !process.env.E2E_HOME;
  const onSecondStack = sharing.filter(({ path }) => isSplit && ON_SECOND_STACK.test(path));
  const onFirstStack = sharing.filter((test) => !onSecondStack.includes(test));
  const plainOutput = tests.length > 1 && unit.length < tests.length;
  const runInBand = (files, env) => runFiles(files, '--runInBand', { plainOutput, env });

  // With the slow jobs first, the lanes end at about the same time. A large file tends to be slow.
  const jobs = others
    .filter(({ usesSharedStack }) => !usesSharedStack)
    .sort((a, b) => SLOWEST.test(b.path) - SLOWEST.test(a.path) || b.bytes - a.bytes)
    .map((test) => () => runInBand([test]));
  jobs.unshift(() => withStackFor(onSecondStack, (env) => runInBand(onSecondStack, env)));
  const takeJobs = async () => {
    while (jobs.length > 0) await jobs.shift()();
  };

  await withStackFor([...onFirstStack, ...alone], async (env) => {
    // These tests wait a good deal, so they run in three lanes.
    await Promise.all([runInBand(onFirstStack, env).then(takeJobs), takeJobs(), takeJobs()]);

    const lowPriority = alone.length > 0;
    await Promise.all([
      runInBand(alone, env),
      runFiles(unit, `--maxWorkers=${lowPriority ? 2 : 3}`, { plainOutput, lowPriority }),
    ]);
  });
}

async function runFiles(files, workers, options) {
  if (files.length === 0) return;
  await runJest([workers, ...files.map(({ path }) => `--testMatch=<rootDir>/${path}`)], options);
}

/**
 * Starts a stack for these files to share, unless none uses it or E2E_HOME names one that is running.
 * `work` receives the variables that point Jest at it.
 */
async function withStackFor(files, work) {
  if (process.env.E2E_HOME || !files.some(({ usesSharedStack }) => usesSharedStack))
    return work({});
  const { startStack } = await import('@doorbuster/testing');
  console.error('Starting a stack for end-to-end tests to share');
  const stack = await startStack({ scale: REPLICATED.map((name) => `${name}=2`) });
  try {
    await work({ E2E_HOME: stack.home.path });
  } finally {
    await stack.stop();
  }
}

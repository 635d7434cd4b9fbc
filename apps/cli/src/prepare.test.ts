// The launcher and tools/prepare.js, in a project whose build does nothing.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REPO_ROOT } from '@doorbuster/native-stack';

// As kill(2) answers for another user's process. A test has no second user to start one with.
const AS_ANOTHER_USER = `process.kill = () => { throw Object.assign(new Error(), { code: 'EPERM' }); };`;
const LAUNCHER = [
  'doorbuster',
  'tools/check-machine.js',
  'tools/prepare.js',
  'libs/native-stack/src/programs/run-step.js',
];
let root, lock, child;

beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), 'doorbuster-prepare-'));
  lock = join(root, '.prepare.lock');
  for (const file of LAUNCHER) fs.cpSync(join(REPO_ROOT, file), join(root, file));
  fs.mkdirSync(join(root, 'node_modules'));
  fs.writeFileSync(join(root, 'tsconfig.json'), '{}');
  fs.writeFileSync(join(root, 'package.json'), '{"type":"module","scripts":{"build":"true"}}');
  fs.symlinkSync(String(process.pid), lock);
});
afterEach(() => {
  child?.kill();
  fs.rmSync(root, { recursive: true });
});

function prepare(prelude) {
  const script = `${prelude} import('./tools/prepare.js').then(({ prepare }) => prepare());`;
  child = spawn(process.execPath, ['-e', script], { cwd: root });
  return { firstOutput: once(child.stderr, 'data').then(String), exit: once(child, 'exit') };
}

test("our own lock is stale if its pid is now another user's", async () => {
  const { firstOutput, exit } = prepare(AS_ANOTHER_USER);
  expect(await firstOutput).toMatch(/^Building/);
  expect(await exit).toEqual([0, null]);
});

test.each([
  ['our own', ''],
  ["another user's", `${AS_ANOTHER_USER} process.getuid = () => -1;`],
])('%s set-up is waited for, with a hint on how to stop waiting', async (_whose, prelude) => {
  const { firstOutput, exit } = prepare(prelude);
  expect(await firstOutput).toMatch(new RegExp(`process ${process.pid}.*delete .*prepare.lock`));
  fs.unlinkSync(lock);
  expect(await exit).toEqual([0, null]);
});

describe('the launcher', () => {
  function launch(build, shellPrelude = '') {
    fs.unlinkSync(lock);
    const manifest = { type: 'module', scripts: { build } };
    fs.writeFileSync(join(root, 'package.json'), JSON.stringify(manifest));
    fs.mkdirSync(join(root, 'apps/cli/dist'), { recursive: true });
    fs.writeFileSync(join(root, 'apps/cli/dist/main.js'), 'console.log("started")');
    const command = `${shellPrelude} "${process.execPath}" doorbuster doctor`;
    return spawnSync(command, { cwd: root, shell: true, encoding: 'utf8' });
  }
  const pretend = (code) =>
    `NODE_OPTIONS="--import=data:text/javascript,${encodeURIComponent(code)}"`;

  test('shows one line for a step, and logs its output', () => {
    const { stdout, stderr } = launch('echo chatter; echo warning >&2');
    expect(stderr).toMatch(/^Building \.+ \d+ s\n$/);
    expect(stdout).toBe('started\n');
    expect(fs.readFileSync(join(root, 'setup.log'), 'utf8')).toContain('chatter\nwarning\n');
  });

  test('shows the output of a step that fails, and of no earlier one', () => {
    fs.writeFileSync(join(root, 'setup.log'), 'an old line\n');
    const { status, stderr } = launch('echo no such type; exit 2');
    expect(stderr).toMatch(/^Building \.+ failed\n.*exit code 2.*setup\.log\n[^]*no such type/);
    expect([status, stderr.includes('an old line')]).toEqual([1, false]);
  });

  test.each([
    ['too few open files', 'ulimit -n 256;', /only 256 files.*ulimit/],
    ['Windows', pretend(`Object.defineProperty(process, 'platform', { value: 'win32' })`), /WSL 2/],
    ['a Node without require(esm)', 'NODE_OPTIONS=--no-experimental-require-module', /22\.12/],
  ])('refuses %s, and names the cause', (_what, prelude, cause) => {
    const refusal = { status: 1, stdout: '', stderr: expect.stringMatching(cause) };
    expect(launch('true', prelude)).toMatchObject(refusal);
  });

  test('accepts a low limit of open files that it may raise', () => {
    expect(launch('true', 'ulimit -Sn 256;').stdout).toBe('started\n');
  });
});

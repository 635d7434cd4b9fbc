import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { identify } from '@doorbuster/native-stack';
import { eventually, sharedStack } from '@doorbuster/testing';

const stack = sharedStack();

test.each([
  ['lock', '--lease 100'],
  ['queue', '--jobs 300 --capacity 50'],
  ['durability', '--duration 1 --lag 10'],
  ['eviction', '--reads 4000'],
  ['big-key', '--members 20000'],
  ['rate-limit', '--limit 20'],
  ['saturation', '--duration 1 --rate 1500 --days 14'],
  ['drop', '--stock 6 --limit 1 --people 30 --no-shows 0 --bot-accounts 2 --bot-rate 20'],
])('the %s lab passes its checks, and leaves nothing behind', async (lab, options) => {
  const settings = await stack.run('settings');
  const words = [...options.split(' '), '--checks', 'counts', '--json'];
  const result = JSON.parse(await stack.run('lab', lab, ...words));

  expect(result).toMatchObject({ lab, passed: true });
  expect(await stack.run('settings')).toBe(settings);
  expect(childrenOfControl()).toEqual([]);
});

test('the drop lab deletes its drop when it is interrupted', async () => {
  const drops = async () => (await stack.admin().get('/api/admin/drops')).body.items;
  const before = await drops();
  const words = 'lab drop --variants waitingRoom --stock 6 --people 300 --rate 10 --bot-rate 10';
  const cli = stack.spawnCli(...words.split(' '));
  try {
    await eventually(async () => expect((await drops()).at(-1).waiting).toBeGreaterThan(1), {
      timeoutMs: 60_000,
    });
  } finally {
    cli.kill('SIGINT');
  }
  const control = stack.admin().at(stack.access.controlUrl);
  await eventually(async () => expect((await control.get('/api/room/next')).body.lab).toBeNull());
  expect((await drops()).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
});

test('throwaway servers and their files are removed when control is killed', async () => {
  const cli = stack.spawnCli('lab', 'durability', '--variants', 'wait', '--duration', '120');
  let progress = '';
  cli.stderr.on('data', (chunk) => (progress += chunk));
  try {
    await eventually(() => expect(progress).toContain('writing'), { timeoutMs: 60_000 });
    const children = childrenOfControl();
    const [folder] = /\S*doorbuster-throwaway-\w+/.exec(children.map(({ args }) => args).join(' '));
    expect(children.filter(({ args }) => args.includes('[cluster]'))).toHaveLength(2);
    expect(existsSync(folder)).toBe(true);

    await stack.signal('control', 'SIGKILL');
    await eventually(() => {
      expect(children.filter(({ pid }) => identify(pid))).toEqual([]);
      expect(existsSync(folder)).toBe(false);
    });
  } finally {
    cli.kill('SIGKILL');
    await stack.heal();
  }
});

function childrenOfControl() {
  const control = stack.home.livePids().get('control-1');
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent]) => Number(parent) === control)
    .map(([pid, , ...args]) => ({ pid: Number(pid), args: args.join(' ') }));
}

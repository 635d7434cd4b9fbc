import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, sharedStack } from '@doorbuster/testing';

const stack = sharedStack();

const folder = mkdtempSync(join(tmpdir(), 'doorbuster-experiments-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const product = async (id) => (await stack.admin().get(`/api/products/${id}`)).body;

test('a log is profiled and replayed as predicted, and none of its text is saved', async () => {
  const lines = Array.from({ length: 120 }, (_, index) => {
    const time = `31/Jan/2026:12:00:${10 + (index % 30)} +0000`;
    const path = index % 3 ? '/private-star' : `/private-${index}`;
    return `203.0.113.9 - - [${time}] "GET ${path}?token=private HTTP/1.1" 200 5 "-" "PrivateAgent/1"`;
  });
  const file = save('203.0.113.9.log', lines.join('\n'));
  const profile = JSON.parse((await stack.cli('traffic', file, '--json')).stdout);
  expect(profile.keys[0]).toMatchObject({ key: '/private-star', count: 80 });

  const options = '--variants noRemedy --rate 20 --duration 2 --json'.split(' ');
  const { stdout, stderr } = await stack.cli('lab', 'celebrity', '--traffic', file, ...options);
  const { scene, variants } = JSON.parse(stdout);
  expect(scene.Load).toContain('40 visits in 2 s');
  expect(scene.Scaled).toContain('33% of them, at 15x the speed');
  const { predicted, hottestOverMedian, droppedVisits, failedRequests } = variants[0].metrics;
  expect([predicted > 2, failedRequests]).toEqual([true, 0]);
  // On an overloaded machine k6 drops visits.
  if (droppedVisits === 0) expect(hottestOverMedian / predicted).toBeCloseTo(1, 0);

  const saved = readFileSync(/Saved as (.+)/.exec(stderr)[1], 'utf8');
  expect(saved).toContain(scene.Stretch);
  expect(saved).not.toMatch(/private|203\.0\.113/i);
});

test('a traffic file is sent under --set, leaves the shop as it was, and can be compared', async () => {
  const lines = [
    '\uFEFFProducts: 9',
    'Phases:',
    '- Duration: 2 s',
    '  Rate: 10 to 30',
    '  Hot: 12',
  ];
  const file = save('sale.yaml', [...lines, '  Mix: {Buy: 30%, Reprice: 20%}'].join('\r\n'));
  const before = { settings: await stack.run('settings'), product: await product(12) };

  const options = '--variants noRemedy --set product-cache=off --save-as Sale --json'.split(' ');
  const { stdout } = await stack.cli('lab', 'celebrity', '--traffic', file, ...options);
  const result = JSON.parse(stdout);

  expect(result.scene.Load).toContain('40 visits in 2 s');
  expect(result.scene.Set).toBe("productCache=off, in place of the lab's own value");
  const { metrics } = result.variants[0];
  expect(metrics).toMatchObject({ failedRequests: 0, breaches: 0 });
  // On an overloaded machine k6 drops visits.
  expect(result.verdict).toBe(metrics.droppedVisits === 0 ? 'passed' : 'inconclusive');
  expect(metrics.productQueries).toBeGreaterThan(0);
  expect(metrics.ordersAccepted).toBeGreaterThan(0);
  expect(metrics.priceChanges).toBeGreaterThan(0);
  expect(await stack.run('settings')).toBe(before.settings);
  await eventually(async () => {
    const { priceCents, version } = await product(12);
    expect(priceCents).toBe(before.product.priceCents);
    expect(version).toBeGreaterThan(before.product.version);
  });

  const older = save('older.json', JSON.stringify({ ...result, options: { seed: 1 } }));
  const comparison = await stack.run('lab', 'compare', older, 'sale:no-remedy');
  expect(comparison).toMatch(/productCache +on +off \(--set\)/);
  expect(comparison).toContain('may be noise');
});

test('journeys sell out a limited stock, are counted as views, and leave the stock as it was', async () => {
  const admin = stack.admin();
  const { id } = (await admin.post('/api/admin/products', { name: 'Kite', priceCents: 900 })).body;
  await admin.put(`/api/admin/products/${id}/stock`, { available: 50 });
  const file = save(
    'launch.yaml',
    `journeys:
       fan: { think: 300ms, steps: [home, search, product, add to cart, checkout] }
     phases:
       - { duration: 1s, rate: 2x, hot: ${id}, share: 100%, stock: 3, mix: fan }`.replace(
      /^ {5}/gm,
      '',
    ),
  );
  const options = ['--traffic', file, '--rate', '4', '--variants', 'groupCommit', '--json'];
  const { verdict, variants } = JSON.parse(
    (await stack.cli('lab', 'flash-sale', ...options)).stdout,
  );

  // Each journey outlasts the phase, and is finished all the same.
  const { metrics } = variants[0];
  expect(metrics).toMatchObject({
    pages: 32,
    productViews: 8,
    cartAdditions: 8,
    failedRequests: 0,
  });
  expect(metrics).toMatchObject({ ordersAccepted: 3, ordersSoldOut: 5, unitsSold: 3 });
  expect(metrics.streams + metrics.unopenedStreams).toBe(32);
  expect(verdict).toBe('passed');
  await eventually(async () => {
    expect((await admin.get(`/api/products/${id}/stock`)).body).toEqual({ available: 50 });
    const { views, uniqueVisitors } = (await admin.get(`/api/rankings/products/${id}`)).body;
    expect(Math.min(views, uniqueVisitors)).toBeGreaterThanOrEqual(8);
  });
});

test("a user's script gets shoppers but no other secret, and fails if a request does", async () => {
  const seen = join(folder, 'environment.json');
  const script = save(
    'mine.js',
    `import http from 'k6/http';
     const [token] = JSON.parse(open(__ENV.SHOPPERS_FILE));
     const me = __ENV.SHOP_URL.split(',')[0] + '/api/auth/me';
     export default () => [http.get(me, { headers: { Authorization: 'Bearer ' + token } }), http.get(me)];
     export const handleSummary = () => ({ '${seen}': JSON.stringify(__ENV) });`,
  );
  const options = ['--traffic', script, '--variants', 'groupCommit', '--json'];
  const { exitCode, stdout } = await stack.cli('lab', 'flash-sale', ...options);

  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).variants[0].metrics).toMatchObject({ requests: 2, failedRequests: 1 });
  const environment = readFileSync(seen, 'utf8');
  expect(environment).toContain(stack.access.loadKey);
  expect(environment).not.toContain(stack.access.adminToken);
  expect(environment).not.toMatch(/SERVICE_TOKEN|postgres(ql)?:\/\/|redis:\/\//);
});

test('a script that sends less than its rate is inconclusive, though no request failed', async () => {
  // Each visit but the first outlasts the run. k6 has a user for each, so it counts none as
  // dropped.
  const script = save(
    'short.js',
    `import { sleep } from 'k6';
     import { scenario } from 'k6/execution';
     import http from 'k6/http';
     const pace = { executor: 'constant-arrival-rate', rate: 10, duration: '1s', gracefulStop: '1s' };
     export const options = { scenarios: { crowd: { ...pace, preAllocatedVUs: 12 } } };
     http.setResponseCallback(http.expectedStatuses(200, 503));
     export default () => {
       if (scenario.iterationInTest > 0) sleep(60);
       http.get(__ENV.SHOP_URL.split(',')[0] + '/api/products/1');
     };`,
  );
  const options = ['--traffic', script, '--variants', 'groupCommit', '--json'];
  const { exitCode, stdout } = await stack.cli('lab', 'flash-sale', ...options);

  const { verdict, checks } = JSON.parse(stdout);
  expect([exitCode, verdict]).toEqual([1, 'inconclusive']);
  expect(checks.at(-1).found).toMatch(/^k6 finished [01] of 10 iterations with group commit$/);
});

test('the mystery lab keeps its load running for hotkeys, and shows the answer after Enter', async () => {
  const options = '--step --cause time-based-key --duration 1 --repeat 2 --json'.split(' ');
  const cli = stack.spawnCli('lab', 'mystery', ...options);
  const output = { stdout: '', stderr: '' };
  for (const name in output) cli[name].on('data', (chunk) => (output[name] += chunk));
  try {
    await eventually(() => expect(output.stderr).toContain('Press Enter to continue'));
    // A sample takes a second, so by the second one the measured load is long gone.
    for (let samples = 0; samples < 2; samples++) {
      await eventually(async () => expect(await stack.run('hotkeys')).toContain('time-based-key'));
    }
    expect(output.stdout + output.stderr).not.toMatch(/time-based|Round 2/);
    cli.stdin.write('\n');
    await eventually(() => expect(cli.exitCode).not.toBeNull());
  } finally {
    cli.kill('SIGKILL');
  }
  const { checks, variants } = JSON.parse(output.stdout);
  expect(checks.map(({ claim }) => claim)).toContain('The diagnosis is time-based-key');
  expect(variants[0].rounds).toHaveLength(2);
});

test('traffic that cannot be sent is refused with its cause', async () => {
  const control = stack.admin().at(stack.access.controlUrl);
  const text = 'phases:\n  - duration: 1s\n    rate: 5';
  for (const [lab, typed, options, cause] of [
    ['lock', text, {}, 'The lab lock makes its own load'],
    ['celebrity', `${text}y`, {}, 'mine.yaml, line 3: rate must be'],
    ['celebrity', `${text}x`, { rate: '2000' }, 'line 3: rate comes to 10000 visits per second'],
    ['celebrity', [...text].join('\0'), {}, 'Save it as UTF-8'],
    ['celebrity', text, { rate: '99' }, 'A run with --traffic has no option --rate'],
    ['celebrity', text, { variants: 'saltedRead' }, 'one or more of postgresAlone, noRemedy'],
  ]) {
    const request = { options, traffic: { name: 'mine.yaml', text: typed } };
    const { status, body } = await control.post(`/api/labs/${lab}/runs`, request);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(cause)]);
  }
  const large = await stack.cli('lab', 'celebrity', '--traffic', save('large', '#'.repeat(64_001)));
  expect(large.stderr).toContain('over the limit of 64 kB');
  expect((await control.as('guess').post('/api/labs/next', {})).status).toBe(401);
});

import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { loadBetween, ownerOf, readLoad, setSlots, withCluster } from '@doorbuster/cluster-ops';
import {
  eventually,
  HttpClient,
  seriousViolations,
  sharedStack,
  TestBrowser,
} from '@doorbuster/testing';

const stack = sharedStack();
const watcher = new HttpClient(stack.access.controlUrl);
const admin = watcher.as(stack.access.adminToken);

const act = (action) => admin.post('/api/room/actions', action);
const snapshot = async () => (await admin.get('/api/room/next')).body;
const nodesOf = (cluster) =>
  eventually(async () => {
    const nodes = (await snapshot()).clusters[cluster];
    expect(nodes).not.toEqual([]);
    return nodes;
  });
const layout = async () => (await nodesOf('cache')).map(({ slots }) => slots);
const SLOWLY = { timeoutMs: 60_000, intervalMs: 200 };

afterAll(async () => {
  await stack.heal();
  await act({ type: 'reset' });
});

describe('in a browser', () => {
  let browser;
  beforeAll(async () => (browser = await TestBrowser.start()));
  afterEach(async () => {
    await browser.reset();
    expect(browser.faults).toEqual([]);
  });
  afterAll(() => browser.stop());

  test('a crowd overloads one shard, and the near cache balances the shards', async () => {
    const settings = await stack.run('settings');
    const [link] = /\S+#token=\S+/.exec(await stack.run('status'));
    const page = await browser.visit(link);
    const click = (name) => page.getByRole('button', { name, exact: true }).click();
    const shardRates = async () => {
      const figures = page.locator('.shards [data-role=primary] data');
      const rates = await figures.evaluateAll((all) => all.map(({ value }) => Number(value)));
      return rates.sort((a, b) => b - a);
    };

    await click('Set the scene');
    await page.getByRole('switch', { name: 'Near cache', checked: false }).waitFor();
    expect(page.url()).not.toContain('token');

    // Lighter than the guide's crowd, for an emulated k6 on a busy machine.
    await page.getByLabel('Commands/s').fill('30');
    await click('Cap');
    await page.getByLabel('Requests/s').fill('100');
    await page.getByLabel('Product', { exact: true }).fill('77');
    await click('Send');

    await page
      .getByRole('heading', { name: /^cache-\d is overloaded$/ })
      .waitFor({ timeout: 60_000 });
    await eventually(async () => {
      const [hottest, next] = await shardRates();
      expect(hottest).toBeGreaterThan(Math.max(30, 3 * next));
      const [, shard] = /^(cache-\d) is overloaded/.exec(
        await page.locator('.stage h2').innerText(),
      );
      expect(await page.locator('.trail').innerText()).toMatch(
        new RegExp(`^product:77 → slot \\d+ → ${shard}$`),
      );
    }, SLOWLY);

    await click('Turn the near cache on');
    await eventually(async () => {
      const [hottest, median] = await shardRates();
      const served = page.getByRole('row', { name: /^Near cache/ });
      expect(median).toBeGreaterThan(5);
      expect(hottest).toBeLessThan(2 * median);
      expect(parseInt(await served.locator('.share').innerText())).toBeGreaterThan(50);
      expect(await page.locator('.stage h2').innerText()).toBe('The load is even');
    }, SLOWLY);

    expect(await seriousViolations(page)).toEqual([]);

    await page.getByRole('switch', { name: 'Near cache' }).click();
    await page.getByRole('switch', { name: 'Near cache', checked: false }).waitFor();
    await click('Put everything back');
    await page.getByText('Everything put back').waitFor();
    const after = await snapshot();
    expect(after).toMatchObject({ crowd: null, cap: null });
    expect(after.marks.map(({ text }) => text)).toEqual(
      expect.arrayContaining(['Scene set', 'Cap 30/s', 'Crowd sent', 'Near cache on']),
    );
    expect(await stack.run('settings')).toBe(settings);
  }, 180_000);

  test('a watcher signs in, runs a lab, and downloads its chart', async () => {
    const page = await browser.visit(`${stack.access.controlUrl}/labs/celebrity`);
    const run = page.getByRole('button', { name: 'Run this lab' });
    const signIn = async (typed) => {
      await page.getByLabel('Admin token or link').fill(typed);
      await page.getByRole('button', { name: 'Sign in' }).click();
    };
    await page.getByRole('heading', { name: 'Predict' }).waitFor();
    await signIn('a guess');
    await page.getByText('That token is not this shop’s').waitFor();
    expect(await run.isDisabled()).toBe(true);
    await signIn(` ${stack.access.adminToken} `);

    await page.getByText('Options', { exact: true }).click();
    const option = (name, text) => page.locator(`input[name=${name}]`).fill(text);
    await option('rate', '<b>lots</b>');
    await run.click();
    await page.getByRole('alert').getByText('not "<b>lots</b>"').waitFor();

    const short = { rate: '50', duration: '1', cap: 'none', variants: 'nearCache' };
    for (const [name, text] of Object.entries(short)) await option(name, text);
    await run.click();
    await page.getByText('50 reads/s for 1 s').waitFor({ timeout: 60_000 });
    await page.getByText('Open the report').waitFor();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Download as HTML' }).click(),
    ]);
    const html = readFileSync(await download.path(), 'utf8');
    expect(html).toContain('50 reads/s for 1 s');
    expect(html).toContain('class="meter"');
    expect(html).not.toMatch(/<script|<link|url\(/);
  });

  async function clustersView() {
    const { controlUrl, adminToken } = stack.access;
    const page = await browser.visit(`${controlUrl}/clusters#token=${adminToken}`);
    return { page, button: (name) => page.getByRole('button', { name, exact: true }) };
  }

  test('a lab outlives its tab, turns the other actions off, and can be stopped', async () => {
    const { page, button } = await clustersView();
    const options = { rate: '50', duration: '60', cap: 'none', variants: 'nearCache' };
    const started = await admin.post('/api/labs/celebrity/runs', { options, detach: true });
    expect(started.status).toBe(202);
    await page.reload();
    await page.getByText('The lab Celebrity is running.').waitFor();
    await button('Stop the lab').click({ trial: true });
    expect(await button('Run the audit').isDisabled()).toBe(true);
    await button('Stop the lab').press('Enter');
    await page.getByText('The lab Celebrity was stopped').waitFor();
    expect(await button('Run the audit').isDisabled()).toBe(false);
    expect(await seriousViolations(page)).toEqual([]);
  });

  test('slots and switches are put back as they were, even after control has died', async () => {
    await stack.run('set', 'salting', 'on');
    const before = await layout();
    const { name } = (await nodesOf('cache')).find(({ role }) => role === 'spare');
    const { page, button } = await clustersView();
    const cache = page.getByRole('region', { name: 'The cache cluster' });
    await cache.getByText('Move slots').click();
    await cache.getByLabel('First slot').fill('10');
    await cache.getByLabel('Last slot').fill('19');
    await cache.getByRole('combobox').selectOption({ label: name });
    await button('Move').click();
    await page.getByText('Slots moved: 10.').waitFor();
    await cache.getByRole('cell', { name: '10–19', exact: true }).waitFor();

    await page.getByRole('switch', { name: 'Salting', checked: true }).click();
    await page.getByRole('switch', { name: 'Salting', checked: false }).waitFor();

    await withCluster(stack.access.redisUrls.cache, async (cluster) => {
      const nodes = await cluster.topology();
      const [from, to] = [ownerOf(nodes, 19), ownerOf(nodes, 16_000)];
      await setSlots(cluster, to, [19], 'IMPORTING', from);
    });
    await stack.signal('control', 'SIGKILL');
    await page.getByRole('link', { name: 'State unknown' }).waitFor();
    await page.getByRole('link', { name: /^Half-moved slots/ }).waitFor({ timeout: 60_000 });

    await button('Put everything back').click();
    await page.getByText('Everything put back').waitFor();
    expect(await page.locator('.toast li').allInnerTexts()).toEqual([
      'Salting on again.',
      'Closed 1 slot that a move had left open in cache.',
      expect.stringMatching(`^Moved 9 slots from ${name} back to`),
      expect.stringMatching('^Moved 1 slot from'),
    ]);
    await eventually(async () => expect(await layout()).toEqual(before));
    await page.getByRole('switch', { name: 'Salting', checked: true }).waitFor();
    expect((await act({ type: 'reset' })).body.done).toBeUndefined();
    await stack.run('set', 'salting', 'off');
  }, 180_000);

  test('nodes and workers crash or freeze, show as not responding, and recover by themselves', async () => {
    const crashing = (await nodesOf('cache')).find(({ role }) => role === 'spare');
    const freezing = (await nodesOf('state')).find(({ role }) => role === 'replica');
    const pidsBefore = stack.home.livePids();
    const { page, button } = await clustersView();
    const worker = page.getByRole('listitem').filter({ hasText: 'checkout-worker' });
    const node = page.getByRole('row', { name: freezing.name });

    await Promise.all([
      node.getByText('no answer').waitFor(),
      worker.last().getByText('no answer').waitFor(),
      page.getByRole('row', { name: crashing.name }).getByText('restarted').waitFor(),
      (async () => {
        await button(`Freeze ${freezing.name}`).click();
        await worker.last().getByRole('button', { name: 'Freeze' }).click();
        await worker.first().getByRole('button', { name: 'Crash' }).click();
        await button(`Crash ${crashing.name}`).click();
      })(),
    ]);

    // What crashed is a new process, and what froze is not.
    await eventually(() => {
      const restarted = [...stack.home.livePids()].filter(
        ([id, pid]) => pid !== pidsBefore.get(id),
      );
      const kinds = restarted.map(([id]) => id.replace(/-\d+$/, ''));
      expect(kinds.sort()).toEqual(['cache', 'checkout-worker']);
    }, SLOWLY);
    await page.getByRole('link', { name: 'All up' }).waitFor({ timeout: 60_000 });
    expect((await snapshot()).marks.map(({ text }) => text)).toEqual(
      expect.arrayContaining([
        ...[`Froze ${freezing.name}`, 'Froze checkout-worker'],
        ...[`Crashed ${crashing.name}`, 'Crashed checkout-worker'],
      ]),
    );
    await stack.heal();
  });
});

test('a shard that is frozen when the cap is set is capped on its return', async () => {
  await withCluster(stack.access.redisUrls.cache, async (cluster) => {
    const { name } = (await nodesOf('cache')).find(({ role }) => role === 'spare');
    const spare = (await cluster.topology()).find(({ role }) => role === 'spare');
    await stack.signal(name, 'SIGSTOP');
    await eventually(async () => {
      expect((await cluster.topology()).find(({ id }) => id === spare.id).failed).toBe(true);
    }, SLOWLY);
    const { body } = await act({ type: 'cap', perSecond: 5 });
    expect(body.notDone).toEqual([expect.stringContaining(`${name} does not answer`)]);
    await stack.signal(name, 'SIGCONT');

    const node = cluster.node(spare);
    const pauses = async () =>
      /client\|pause:calls=(\d+)/.exec(await node.info('commandstats'))?.[1];
    const before = await pauses();
    await eventually(async () => {
      await node.publish('load', '');
      expect(await pauses()).not.toBe(before);
    }, SLOWLY);
  });
  expect((await act({ type: 'reset' })).body.done).toEqual(['Removed the cap']);
});

test('watching adds no load, and shows no secrets', async () => {
  await withCluster(stack.access.redisUrls.state, async (cluster) => {
    const nodes = await cluster.topology();
    const read = () => Promise.all(nodes.map((node) => readLoad(cluster, node)));
    // The services' own background work may use these commands too, but not all the time.
    await eventually(async () => {
      const before = await read();
      expect((await snapshot()).queues.length).toBeGreaterThan(0);
      const used = (await read()).flatMap((load, index) =>
        Object.keys(loadBetween(before[index], load).commandsByName),
      );
      expect(used.filter((name) => /^x(len|range|pending|info)$/.test(name))).toEqual([]);
    });
  });

  const email = `${crypto.randomUUID()}@example.com`;
  const account = { email, password: 'a long enough password' };
  const { token } = (await stack.client().post('/api/auth/register', account)).body;
  await stack.client().as(token).get('/api/cart');
  const { adminToken, loadKey, redisPassword } = await stack.status();
  const shown = JSON.stringify(await snapshot());
  for (const secret of [adminToken, loadKey, redisPassword, token, email]) {
    expect(shown).not.toContain(secret);
  }
});

test('under a public host name, even watching requires the token', async () => {
  const statusAs = (headers) =>
    new Promise((resolve, reject) =>
      get(`${stack.access.controlUrl}/api/labs`, { headers }, (reply) =>
        resolve(reply.resume().statusCode),
      ).on('error', reject),
    );
  expect(await statusAs({ host: 'localhost.example.com:8090' })).toBe(403);
  expect(await statusAs({ host: 'localhost:8090' })).toBe(200);
  expect(await statusAs({ host: '[::1]:8090' })).toBe(200);
  expect(await statusAs({ host: 'shop.example.com', ...admin.headers })).toBe(200);
});

test('an action requires the token, and a wrong one is refused with its cause', async () => {
  expect((await watcher.post('/api/room/actions', { type: 'reset' })).status).toBe(401);
  const crowd = { type: 'start-crowd', product: 1, share: 0.5, rate: 100, seconds: 10 };
  const [{ address }] = await nodesOf('state');
  for (const [action, status, cause] of [
    [{ ...crowd, seconds: 601 }, 400, 'seconds: must be a whole number from 5 to 600'],
    [{ ...crowd, product: 2_000_000_000 }, 404, 'no product 2000000000'],
    [{ type: 'switch', name: 'browseLimit', on: true }, 400, 'browseLimit must be'],
    [{ type: 'node', cluster: 'cache', address, fault: 'crash' }, 404, 'cache has no node'],
    [
      { type: 'service', url: stack.privateUrlsOf('control')[0], fault: 'crash' },
      404,
      'No service',
    ],
  ]) {
    const { body } = await act(action);
    expect(body).toMatchObject({ status, detail: expect.stringContaining(cause) });
  }
  expect((await watcher.get('/api/runs/..%2Fsecrets')).status).toBe(404);
});

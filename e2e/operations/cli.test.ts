import { sharedStack } from '@doorbuster/testing';

const stack = sharedStack();

test('status --json names every process, and the secrets that it shows are accepted', async () => {
  const status = JSON.parse(await stack.run('status', '--json'));
  expect(Object.keys(status).join(' ')).toBe(
    'shopUrl controlUrl adminToken loadKey redisPassword postgresUrl services redis',
  );
  expect(status.services[0]).toEqual({
    name: 'gateway',
    pid: expect.any(Number),
    url: status.shopUrl,
    privateUrl: stack.privateUrlsOf('gateway')[0],
  });
  expect(status.redis[0]).toEqual({
    cluster: 'cache',
    host: '127.0.0.1',
    port: expect.any(Number),
    role: expect.stringMatching(/primary|spare/),
    pid: expect.any(Number),
  });
  const admin = stack.client().as(status.adminToken);
  const created = await admin.post('/api/admin/products', { name: 'Kettle', priceCents: 100 });
  expect(created.status).toBe(201);
});

test('status labels the token that the admin page asks for', async () => {
  expect(await stack.run('status')).toMatch(
    RegExp(`^Admin token +${stack.access.adminToken}$`, 'm'),
  );
});

test('key finds what redis-cli wrote', async () => {
  await stack.run('redis-cli', 'State', 'SET', '{b} cli test', '-1', 'EX', '60');
  const { slot, clusters } = JSON.parse(await stack.run('key', '{b} cli test', '--json'));
  expect(slot).toBe(3300);
  expect(clusters).toMatchObject([
    { cluster: 'cache', type: 'none' },
    { cluster: 'state', type: 'string', replicas: [expect.any(String)] },
  ]);
});

test('set ignores case and spaces in a setting, and settings shows it', async () => {
  try {
    await stack.run('SET', 'nearcache', ' OFF ');
    expect(await stack.run('settings')).toMatch(/nearCache +off \(default on\)/);
  } finally {
    await stack.run('set', 'nearCache', 'on');
  }
});

test('logs shows every replica of a service, and no other', async () => {
  const logs = await stack.run('logs', 'gateway', '-n', '1');
  expect(logs.match(/[\w-]+(?=\.log <==)/g)).toEqual(['gateway-1', 'gateway-2']);
});

test.each([
  ['frobnicate', /unknown command 'frobnicate'/],
  ['up --scale gatewy=2', /no service "gatewy".*gateway/],
  ['set browseLimit -5', /browseLimit .*"-5"/],
  ['redis-cli cash PING', /no cluster "cash"/],
  ['redis-cli cache --all', /--all needs a command/],
  ['logs nobody', /no log "nobody"/],
])('%s fails, and names the cause', async (line, cause) => {
  const { exitCode, stdout, stderr } = await stack.cli(...line.split(' '));
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(cause),
  });
});

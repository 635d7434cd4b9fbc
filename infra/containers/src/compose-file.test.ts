// docker-compose.yml, as Compose reads it, checked against the native stack's own tables.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { defaultRedisNodes, OPTION_NAMES, parseEnvFile } from '@doorbuster/native-stack';
import { REPO_ROOT, SERVICES } from '@doorbuster/native-stack';
import { readComposeFile } from '@doorbuster/testing';

const EVERY_PROFILE = ['--profile', '*'];
let services;

const portsOf = (all) =>
  Object.entries(all).flatMap(([name, { ports = [] }]) =>
    ports.map(({ host_ip, published }) => `${name} ${host_ip}:${published}`),
  );

beforeAll(async () => ({ services } = await readComposeFile()));

test('it has the services and the Redis nodes of the native stack', () => {
  const nodes = defaultRedisNodes().map(({ id }) => id);
  expect(Object.keys(services).sort()).toEqual(
    [...SERVICES.map(({ name }) => name), ...nodes, 'postgres', 'secrets', 'setup'].sort(),
  );
  for (const id of nodes) {
    expect(services[id].hostname).toBe(id);
    expect(services[id].volumes).toContainEqual(expect.objectContaining({ source: id }));
  }
});

test.each(SERVICES)('$name runs its own code, with its own secrets', (service) => {
  const { name, app, entry = 'main.js', nodeFlags = [] } = service;
  const { command, volumes } = services[name];
  expect(command).toEqual(
    expect.arrayContaining([
      ...nodeFlags,
      `--env-file=/secrets/${app}/env`,
      `apps/${app}/dist/${entry}`,
    ]),
  );
  expect(volumes.filter(({ source }) => source.endsWith('-secrets'))).toMatchObject([
    { source: `${app}-secrets`, target: `/secrets/${app}`, read_only: true },
  ]);
});

test.each(SERVICES)('$name does not let its memory cap shrink the young generation', ({ name }) => {
  expect(services[name].environment.NODE_OPTIONS).toContain('--max-semi-space-size=');
});

test('in every profile, memory and logs are capped and ports are on loopback', async () => {
  const { services: all } = await readComposeFile({}, EVERY_PROFILE);
  for (const { mem_limit, logging } of Object.values(all)) {
    expect(Number(mem_limit)).toBeGreaterThan(0);
    expect(logging).toMatchObject({ driver: 'json-file', options: { 'max-size': '2m' } });
  }
  for (const port of portsOf(all)) expect(port).toContain(' 127.0.0.1:');
  // Docker would mount an empty folder in place of one that is missing.
  const volumes = Object.values(all).flatMap(({ volumes = [] }) => volumes);
  const missing = volumes.filter(({ type, source }) => type === 'bind' && !existsSync(source));
  expect(missing).toEqual([]);
});

test('`up --wait` can tell when each container is ready, and none waits for control', () => {
  const needs = Object.values(services).flatMap(({ depends_on = {} }) =>
    Object.entries(depends_on),
  );
  for (const [name, { restart, healthcheck }] of Object.entries(services)) {
    if (restart !== 'no') expect(healthcheck).toBeDefined();
    else {
      const completion = expect.objectContaining({ condition: 'service_completed_successfully' });
      expect(needs).toContainEqual([name, completion]);
    }
  }
  expect(needs.map(([name]) => name)).not.toContain('control');
});

test('no health check goes through the proxy that Docker gives to containers', async () => {
  const { services: all } = await readComposeFile({}, EVERY_PROFILE);
  const checks = Object.values(all).map(({ healthcheck }) => healthcheck?.test.join(' ') ?? '');
  const overHttp = checks.filter((check) => check.includes('http:'));
  expect(overHttp.length).toBeGreaterThan(SERVICES.length);
  for (const check of overHttp) expect(check).toMatch(/curl .*--noproxy \*|wget -Y off/);
});

test('the image is built once, by the job that runs first', () => {
  const { postgres, secrets, ...others } = services;
  expect([postgres.build, secrets.build.dockerfile]).toEqual([undefined, 'infra/Dockerfile']);
  for (const { build, image } of Object.values(others)) {
    expect([build, image]).toEqual([undefined, secrets.image]);
  }
});

test('with `watch`, each service has its own image, and saving a test rebuilds none', async () => {
  const files = ['-f', 'docker-compose.yml', '-f', 'docker-compose.watch.yml'];
  const { name: project, services: watched } = await readComposeFile({}, files);
  for (const { name, app } of SERVICES) {
    const { image, build, develop } = watched[name];
    expect([image, build]).toEqual([`${project}-${name}`, services.secrets.build]);
    const folders = develop.watch.filter(({ path }) => !path.endsWith('.json'));
    expect(folders.map(({ path }) => path)).toContain(join(REPO_ROOT, 'apps', app));
    for (const { ignore } of folders) expect(ignore).toContain('**/*.test.ts');
  }
});

test('a service can wait for the names of all Redis nodes at once, for a second each', () => {
  for (const { name } of SERVICES) {
    const { environment, dns_opt } = services[name];
    expect(environment.UV_THREADPOOL_SIZE / 2).toBeGreaterThan(defaultRedisNodes().length);
    expect(dns_opt).toEqual(['timeout:1', 'attempts:1']);
  }
});

test('no .env file enters the build context, at any depth', () => {
  const rules = dockerignore().add(readFileSync(join(REPO_ROOT, '.dockerignore'), 'utf8'));
  const secret = ['.env', 'apps/auth/.env', 'libs/ui/src/.env.local', '.doorbuster/secrets.json'];
  expect(rules.filter([...secret, 'apps/auth/src/main.ts'])).toEqual(['apps/auth/src/main.ts']);
});

test('only the shop and control are published, where the options say', async () => {
  expect(portsOf(services)).toEqual(['control 127.0.0.1:8090', 'gateway 127.0.0.1:8080']);
  const options = { LISTEN_ADDRESS: '0.0.0.0', SHOP_PORT: '80' };
  const workshop = await readComposeFile(options, EVERY_PROFILE);
  const open = portsOf(workshop.services).filter((port) => !port.includes(' 127.0.0.1:'));
  expect(open).toEqual(['control 0.0.0.0:8090', 'gateway 0.0.0.0:80']);
});

test('Prometheus finds control on the private port, and only the first job has all secrets', () => {
  const { PRIVATE_HOST, PRIVATE_PORT } = services.control.environment;
  expect(PRIVATE_HOST).toBe('0.0.0.0');
  const prometheus = readFileSync(join(REPO_ROOT, 'infra/prometheus/prometheus.yml'), 'utf8');
  expect(prometheus).toContain(`http://control:${PRIVATE_PORT}/internal/scrape-targets`);

  const holdsAll = (name) => services[name].volumes?.some(({ source }) => source === 'all-secrets');
  expect(Object.keys(services).filter(holdsAll)).toEqual(['secrets']);
});

describe('with docker-compose.nginx.yml', () => {
  const FILES = ['-f', 'docker-compose.yml', '-f', 'docker-compose.nginx.yml'];
  const targetsOf = ({ nginx }) => nginx.volumes.map(({ target }) => target);

  test("nginx has the shop's port, and the gateways trust only its address", async () => {
    const { services: all } = await readComposeFile({ TRUSTED_PROXIES: '10.0.0.0/8' }, FILES);
    expect(portsOf(all)).toEqual(['control 127.0.0.1:8090', 'nginx 127.0.0.1:8080']);
    expect(all.gateway.environment).toEqual({
      ...services.gateway.environment,
      TRUSTED_PROXIES: all.nginx.networks.default.ipv4_address,
    });
    expect(all.nginx.volumes.filter(({ source }) => !existsSync(source))).toEqual([]);
    expect(targetsOf(all)).not.toContain('/config/on/edge-cache.conf');
  });

  test('EDGE_CACHE switches the cache on', async () => {
    const { services: all } = await readComposeFile({ EDGE_CACHE: 'on' }, FILES);
    expect(targetsOf(all)).toContain('/config/on/edge-cache.conf');
  });
});

test('.env.example names every option', () => {
  const example = parseEnvFile(readFileSync(join(REPO_ROOT, '.env.example')));
  expect(example.map(({ name }) => name).sort()).toEqual([...OPTION_NAMES].sort());
});

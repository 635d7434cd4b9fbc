// As much of `docker compose up --wait` and `down` as docker-compose.yml asks for. It runs inside
// namespaces of its own, where it is the host of a bridge with no outside route.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { Container } from './container.js';

/** As in docker-compose.nginx.yml, where nginx has a fixed address below the others. */
const [SUBNET, FIRST_HOST] = ['172.29.84', 128];
/** The hosts file is overwritten in place, at one size, so that no reader finds it empty. */
const HOSTS_BYTES = 4096;

export class Project {
  containers = [];
  starts = 0;

  constructor(folder) {
    if (process.pid !== 1) throw new Error('Start this with tools/rehearse-compose/run');
    Object.assign(this, { folder }, JSON.parse(fs.readFileSync(join(folder, 'project.json'))));
    fs.writeFileSync(join(folder, 'hosts'), '');
    fs.writeFileSync(join(folder, 'nsswitch.conf'), 'passwd: files\ngroup: files\nhosts: files\n');
    execaSync('mount', ['-t', 'tmpfs', 'tmpfs', '/run']);
    ip('link add name bridge0 up type bridge', `address add ${SUBNET}.1/24 dev bridge0`);
  }

  find(name) {
    return this.containers.find((container) => container.name === name);
  }

  /** Each start assigns new addresses, so nearly every address was another container's before. */
  async up(scale = {}) {
    this.containers = Object.entries(this.services).flatMap(([name, { hostname }]) =>
      Array.from(
        { length: scale[name] ?? 1 },
        () => new Container(this, name, hostname ?? randomBytes(6).toString('hex')),
      ),
    );
    const shift = ++this.starts;
    for (const [index, container] of this.containers.entries()) {
      const host = FIRST_HOST + ((index + shift) % this.containers.length);
      this.connect(
        container,
        container.service.networks?.default?.ipv4_address ?? `${SUBNET}.${host}`,
      );
    }
    await Promise.all(this.containers.map((container) => this.start(container)));
    const lasting = this.containers.filter(({ service }) => service.healthcheck);
    await Promise.all(lasting.map((container) => container.reach('service_healthy')));
  }

  connect(container, address) {
    const { hostname, service } = container;
    container.address = address;
    ip(`netns add ${hostname}`, `-n ${hostname} link set lo up`);
    if (service.network_mode === 'none') return;
    ip(
      `link add name v${hostname} up master bridge0 type veth peer name eth0 netns ${hostname}`,
      `-n ${hostname} address add ${address}/24 dev eth0`,
      `-n ${hostname} link set eth0 up`,
    );
  }

  start(container) {
    const needs = Object.entries(container.service.depends_on ?? {});
    const meet = ([name, { condition }]) =>
      this.start(this.find(name)).then(() => this.find(name).reach(condition));
    return (container.started ??= Promise.all(needs.map(meet)).then(() => {
      container.isNamed = true;
      this.writeHosts();
      container.start();
    }));
  }

  /** As in Docker's DNS, only running containers have names. */
  writeHosts() {
    const lines = this.containers
      .filter(({ isNamed }) => isNamed)
      .map(({ address, hostname, name }) => `${address} ${hostname} ${name}\n`);
    const text = `127.0.0.1 localhost\n${lines.join('')}`.padEnd(HOSTS_BYTES, '\n');
    fs.writeFileSync(join(this.folder, 'hosts'), text, { flag: 'r+' });
  }

  /** Stops a container after those that depend on it, or with a signal, all of them at once. */
  async down(signal) {
    const stop = async (container) => {
      const above = this.containers.filter(({ service }) => service.depends_on?.[container.name]);
      if (!signal) await Promise.all(above.map(stop));
      await (container.stopped ??= container.stop(signal));
    };
    await Promise.all(this.containers.map(stop));
    for (const { hostname, service } of this.containers) {
      if (service.network_mode !== 'none') ip(`link delete v${hostname}`);
      ip(`netns delete ${hostname}`);
    }
    ip('neighbour flush dev bridge0');
  }
}

function ip(...commands) {
  for (const command of commands) execaSync('ip', command.split(' '));
}

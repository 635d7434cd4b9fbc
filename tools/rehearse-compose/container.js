import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, execaSync } from 'execa';
import { waitFor } from '@doorbuster/cluster-ops';
import { findProgram, programCache } from '@doorbuster/native-stack';
import { inside } from './enter.js';

const POSTGRES_ENTRY = fs.readFileSync(new URL('postgres-image.sh', import.meta.url), 'utf8');

/** One replica of a Compose service, with its own network, host name, user and volumes. */
export class Container {
  constructor(project, name, hostname) {
    const { folder, image, services } = project;
    Object.assign(this, { name, hostname, service: services[name] });
    this.root = join(folder, 'image');
    this.log = join(folder, `${name}.log`);
    this.user = image.user;
    this.env = { HOME: '/tmp', ...image.env, ...this.service.environment };
    this.command = this.service.entrypoint ?? this.service.command;
    this.stopSignal = 'SIGTERM';
    if (name === 'postgres') this.becomePostgres();

    this.mounts = [
      ['ro', programCache(), programCache()],
      ...['hosts', 'nsswitch.conf'].map((file) => ['ro', join(folder, file), `/etc/${file}`]),
      ...this.service.volumes.map(({ type, source, target, read_only }) => {
        if (type === 'bind') return ['ro', withoutDockerDns(source, folder), target];
        const volume = join(folder, 'volumes', source);
        fs.mkdirSync(volume, { recursive: true });
        if (fs.readdirSync(volume).length === 0) this.giveOwner(volume, target);
        return [read_only ? 'ro' : 'rw', volume, target];
      }),
    ];
  }

  becomePostgres() {
    this.user = ['-u', '-g'].map((flag) => execaSync`id ${flag} postgres`.stdout).join(':');
    this.env.PATH += `:${dirname(findProgram('postgres').command[0])}`;
    this.command = ['sh', '-c', POSTGRES_ENTRY, 'sh', ...this.command];
    this.stopSignal = 'SIGINT';
  }

  /** An empty volume goes to the owner of that folder in the image, if the image has it. */
  giveOwner(volume, target) {
    if (this.name !== 'postgres') execaSync('chown', ['--reference', this.root + target, volume]);
    else if (target === '/var/lib/postgresql/data') execaSync('chown', [this.user, volume]);
  }

  /** Like `docker compose exec`. */
  exec(command, options) {
    const words = ['netns', 'exec', this.hostname, ...inside(this.root, this, command)];
    return execa('ip', words, { env: this.env, extendEnv: false, stdin: 'ignore', ...options });
  }

  start() {
    this.ended = this.keepRunning();
  }

  async keepRunning() {
    for (; ; await sleep(100)) {
      if (this.stopping) return undefined;
      const log = { file: this.log, append: true };
      this.process = this.exec(this.command, { stdout: log, stderr: log, reject: false });
      const { exitCode } = await this.process;
      if (this.service.restart === 'no') return exitCode;
    }
  }

  /** Waits for a condition of `depends_on`. */
  async reach(condition) {
    if (condition === 'service_completed_successfully') {
      if ((await this.ended) !== 0) throw new Error(`${this.name} failed`);
      return;
    }
    const [kind, ...test] = this.service.healthcheck.test;
    const check = () => this.exec(kind === 'CMD' ? test : ['sh', '-c', ...test]);
    const polling = { intervalMs: 1000, timeoutMs: 120_000 };
    await (this.healthy ??= waitFor(`${this.name} to be healthy`, check, polling));
  }

  async stop(signal = this.stopSignal) {
    this.stopping = true;
    this.process?.kill(signal);
    await this.ended;
  }
}

/** There is no DNS server here, so nginx reads the gateways' addresses once, from the hosts file. */
function withoutDockerDns(file, folder) {
  const copy = join(folder, basename(file));
  const text = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(copy, text.replace(/^resolver .*/m, '').replace(/^(server .*) resolve/m, '$1'));
  return copy;
}

// Executes infra/Dockerfile with a folder for each stage, and leaves the last one as `image`.
// This machine's programs replace the base image, for apt-get and for the k6 image.
import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { execaSync } from 'execa';
import { ensureProgram, REPO_ROOT } from '@doorbuster/native-stack';
import { readComposeFile } from '@doorbuster/testing';
import { inside, SYSTEM_PATH } from './enter.js';

const [folder] = process.argv.slice(2);
const linesOf = (file) =>
  fs
    .readFileSync(join(REPO_ROOT, file), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

function copyContext(target) {
  const rules = dockerignore().add(linesOf('.dockerignore'));
  const files = execaSync({ cwd: REPO_ROOT, lines: true })`git ls-files -co --exclude-standard`;
  for (const file of rules.filter(files.stdout)) {
    fs.cpSync(join(REPO_ROOT, file), join(target, file));
  }
}

const k6 = await ensureProgram('k6');
const image = { user: '0:0', env: { PATH: SYSTEM_PATH } };
let stage;

const instructions = {
  FROM(words) {
    stage = join(folder, / AS (\w+)/.exec(words)?.[1] ?? 'image');
    fs.mkdirSync(join(stage, 'app'), { recursive: true });
  },
  WORKDIR(path) {
    if (path !== '/app') throw new Error('enter.sh works in /app alone');
  },
  COPY(words) {
    const [, from, source, target] = /^(?:--from=(\S+) )?(\S+) (\S+)$/.exec(words);
    const path = join(stage, 'app', target);
    if (!from) copyContext(path);
    else if (from.startsWith('grafana/k6:')) {
      fs.mkdirSync(join(path, '..'), { recursive: true });
      fs.writeFileSync(path, `#!/bin/sh\nexec ${k6.join(' ')} "$@"\n`, { mode: 0o755 });
    } else execaSync('cp', ['-a', `${join(folder, from, source)}/.`, path]);
  },
  RUN(script) {
    if (script.startsWith('apt-get')) return;
    const mounts = [['rw', homedir(), homedir()]]; // For npm's settings and cache.
    const [file, ...args] = inside(stage, { mounts }, ['sh', '-c', script]);
    execaSync(file, args, { stdio: 'inherit', env: image.env });
  },
  ENV(words) {
    for (const [, name, value] of words.matchAll(/(\w+)=(\S+)/g)) {
      image.env[name] = value.replace(`$${name}`, image.env[name]);
    }
  },
  USER: (user) => (image.user = user),
};

for (const line of linesOf('infra/Dockerfile')) {
  console.log(line);
  const [, instruction, words] = /^(\w+) (.*)/.exec(line);
  instructions[instruction](words);
}
const { services } = await readComposeFile();
await ensureProgram('nginx');
const nginxFiles = ['-f', 'docker-compose.yml', '-f', 'docker-compose.nginx.yml'];
const { services: servicesWithNginx } = await readComposeFile({ EDGE_CACHE: 'on' }, nginxFiles);
const project = { image, services, servicesWithNginx };
fs.writeFileSync(join(folder, 'project.json'), JSON.stringify(project));

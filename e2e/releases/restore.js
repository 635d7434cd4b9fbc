// Puts a shop that store.js kept into a home, as if its release had stopped there a moment ago.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ensureProgram,
  initPostgres,
  postgresLaunch,
  REPO_ROOT,
  Sandbox,
  superuserUrl,
  waitForPostgres,
} from '@doorbuster/native-stack';
import { withConnection } from '@doorbuster/service-kit/postgres';

const FOLDER = join(REPO_ROOT, 'e2e/releases');
const DAY_MS = 86_400_000;

export const RELEASES = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** Returns what the shop's users know of it. See go-shopping.js. `sql` edits the stored data. */
export async function restore(release, home, sql = '') {
  const read = (name) => readFileSync(join(FOLDER, release, name), 'utf8');
  const { storedAt, run } = JSON.parse(read('known.json'));
  const moveTimes = timeMover(Date.parse(storedAt), Date.now());

  cpSync(join(FOLDER, release, 'home'), home.path, { recursive: true });
  for (const name of readdirSync(home.data, { recursive: true })) {
    const file = join(home.data, name);
    if (name.endsWith('.aof'))
      writeFileSync(file, moveTimes(readFileSync(file, 'latin1')), 'latin1');
  }
  await loadPostgres(home, moveTimes(read('postgres.sql')) + sql);
  // A saved run does not expire, so it keeps its date.
  return { ...JSON.parse(moveTimes(read('known.json'))), run };
}

/** Moves every time in a text, or sessions and carts would have expired. Lengths stay the same. */
function timeMover(from, to) {
  const byMs = Math.floor((to - from) / 1000) * 1000;
  const byDays = Math.floor(to / DAY_MS) - Math.floor(from / DAY_MS);
  const move = (iso, ms) => new Date(Date.parse(iso) + ms).toISOString();
  return (text) =>
    text
      .replace(/\b1\d{12}\b/g, (epochMs) => Number(epochMs) + byMs)
      .replace(/(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d))?/g, (_, day, time) =>
        time ? move(`${day}T${time}Z`, byMs).slice(0, 19) : move(day, byDays * DAY_MS).slice(0, 10),
      );
}

async function loadPostgres(home, sql) {
  const [postgres] = await ensureProgram('postgres');
  const password = home.secrets.read().postgresPassword;
  const box = await Sandbox.build('SIGINT', async (box) => {
    const port = await box.ports.take();
    const options = { postgres, directory: home.dataOf('postgres'), port, password };
    await initPostgres(options, { durable: false });
    box.start(postgresLaunch(options, { fsync: 'off' }));
    const serverUrl = superuserUrl(port, password, 'postgres');
    await waitForPostgres(serverUrl);
    await withConnection(serverUrl, (server) => server.query('CREATE DATABASE doorbuster'));
    await withConnection(superuserUrl(port, password), (database) => database.query(sql));
    return box;
  });
  await box.stop();
}

import type { Plan } from '../plan.js';
import { findProgram } from './find.js';
import { ensureProgram, type Report } from './install.js';

/** `postgresMajor` is the version that wrote the data, if there is any: no other can read it. */
export async function ensurePrograms(
  report: Report,
  postgresMajor?: string,
): Promise<Plan['programs']> {
  const redisServer = await ensureProgram('redis-server', report);
  const redisCli = await ensureProgram('redis-cli', report);

  const [postgres] = postgresMajor
    ? (findProgram('postgres', postgresMajor)?.command ?? [])
    : await ensureProgram('postgres', report);
  if (!postgres) {
    throw new Error(
      `The data needs Postgres ${postgresMajor}. Install that, or run ./doorbuster reset`,
    );
  }

  const k6 = await ensureProgram('k6', report).catch((error: Error) => {
    report(`${error.message}\nThe shop runs without k6, but the labs do not.`);
    return undefined;
  });
  return { redisServer, redisCli, postgres, k6 };
}

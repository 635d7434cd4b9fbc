import type { Plan } from '../plan/plan.js';
import type { FoundProgram } from './find.js';
import { ensureProgram, type Report } from './install.js';

interface Known {
  redisServer?: FoundProgram;
  postgres?: FoundProgram;
  /** The command found earlier. Under emulation, checking its version takes half a second. */
  k6?: string[];
}

export async function ensurePrograms(report: Report, known: Known): Promise<Plan['programs']> {
  const redisServer = known.redisServer?.command ?? (await ensureProgram('redis-server', report));
  const redisCli = await ensureProgram('redis-cli', report);
  const [postgres = ''] = known.postgres?.command ?? (await ensureProgram('postgres', report));
  const k6 =
    known.k6 ??
    (await ensureProgram('k6', report).catch((error: Error) => {
      report(`${error.message}\nThe shop runs without k6, but the labs do not.`);
      return undefined;
    }));
  return { redisServer, redisCli, postgres, k6 };
}

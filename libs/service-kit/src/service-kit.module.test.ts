import { Log } from './log.js';
import { untilPostgresAnswers } from './service-kit.module.js';

const log = new Log('test', 'silent');

test('a service waits for a Postgres that is starting', async () => {
  const connect = jest.fn().mockRejectedValueOnce(new Error('the database system is starting up'));
  await untilPostgresAnswers(log, connect);
  expect(connect).toHaveBeenCalledTimes(2);
});

test("PgBouncer's refusal ends the wait, and is explained", async () => {
  const refusal = new Error('unsupported startup parameter: statement_timeout');
  await expect(untilPostgresAnswers(log, () => Promise.reject(refusal))).rejects.toThrow(
    /PgBouncer.*statement_timeout.*directly/,
  );
});

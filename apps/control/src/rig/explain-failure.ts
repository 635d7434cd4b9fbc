/** How the clients of Postgres, Redis and HTTP say that a server is unavailable. */
const NO_ANSWER =
  /^(connect|read|write) E[A-Z]+|^Connection (terminated|is closed)|^(Command timed out|Query read timeout|timeout exceeded|fetch failed)|aborted due to timeout/;

const CHECK = 'Check it with ./doorbuster status, and try again';

/**
 * Names the cause and the next step in place of a driver's message. The shop's own errors, such as
 * "The cluster has no spare node", already do that.
 */
export function explainFailure(error: Error, postgresAnswers: boolean): string {
  const isFromPostgres = 'severity' in error;
  if (!isFromPostgres && !NO_ANSWER.test(error.message)) return error.message;
  if (!postgresAnswers) return `Postgres does not answer. ${CHECK}`;
  return isFromPostgres
    ? 'Postgres did not complete a query. Try again. ./doorbuster logs control shows the cause'
    : `A server of the shop did not answer. ${CHECK}`;
}

import { explainFailure } from './explain-failure.js';

const fromPostgres = (message) => Object.assign(new Error(message), { severity: 'FATAL' });

test.each([
  [new Error('connect ECONNREFUSED 127.0.0.1:5432'), false, 'Postgres does not answer. Check'],
  [new Error('Connection terminated unexpectedly'), false, 'Postgres does not answer. Check'],
  [new Error('Query read timeout'), false, 'Postgres does not answer. Check'],
  [fromPostgres('the database system is starting up'), false, 'Postgres does not answer. Check'],
  [fromPostgres('canceling statement due to statement timeout'), true, 'Postgres did not complete'],
  [new Error('Command timed out'), true, 'A server of the shop did not answer. Check'],
  [new TypeError('fetch failed'), true, 'A server of the shop did not answer. Check'],
  [new Error('The cluster has no spare node'), false, 'The cluster has no spare node'],
])('%s', (error, postgresAnswers, expected) => {
  expect(explainFailure(error, postgresAnswers)).toContain(expected);
});

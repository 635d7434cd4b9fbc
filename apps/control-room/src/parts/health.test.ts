import { healthOf } from './health';

const node = { name: 'cache-4', answers: true, hasJustRestarted: false, openSlots: [] };
const shop = (spare, facts) => ({
  clusters: { cache: [{ ...node, ...spare }], state: [{ ...node, name: 'state-1' }] },
  services: [],
  postgresAnswers: true,
  ...facts,
});
const payment = { services: [{ service: 'payment', answers: false }] };

test.each([
  ['All up', 'good', shop()],
  ['State unknown', undefined, undefined],
  ['No answer: payment', 'bad', shop({}, payment)],
  ['No answer: cache-4 and 1 more', 'bad', shop({ answers: false }, { postgresAnswers: false })],
  ['No answer: cache', 'bad', shop({}, { clusters: { cache: [] } })],
  ['Disk full or failing: cache-4', 'bad', shop({ cannotSave: true })],
  ['Restarted: cache-4', 'warn', shop({ hasJustRestarted: true })],
  ['Half-moved slots: cache-4', 'warn', shop({ openSlots: [7] })],
])('%s', (text, tone, now) => {
  expect(healthOf(now)).toEqual({ text, tone });
});

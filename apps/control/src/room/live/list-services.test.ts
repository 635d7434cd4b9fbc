import { listServices } from './list-services.js';

const payments = (...replicas) =>
  listServices(
    replicas.map(([state, secondsSinceHeartbeat], index) => {
      return { service: 'payment', url: `http://payment-${index}`, state, secondsSinceHeartbeat };
    }),
  )
    .filter(({ service }) => service === 'payment')
    .map(({ answers }) => answers);

const UP = ['answers', 0];

test('a frozen replica is down for as long as it does not answer', () => {
  expect(payments(['silent', 70])).toEqual([false]);
  expect(payments(UP, ['silent', 7000])).toEqual([true, false]);
});

test('a dead replica is forgotten only after a while, and only if its service works', () => {
  expect(payments(UP, ['gone', 20])).toEqual([true, false]);
  expect(payments(UP, ['gone', 70])).toEqual([true]);
  expect(payments(['gone', 7000])).toEqual([false]);
});

test('a service with no replica is down', () => {
  expect(payments()).toEqual([false]);
});

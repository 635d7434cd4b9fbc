// A stack of its own, so that all other tests run with tracing off.
import { randomBytes, randomUUID } from 'node:crypto';
import { eventually, startStack } from '@doorbuster/testing';
import { basket, order, persist, Shop } from './shopping.js';
import { SpanReceiver } from './span-receiver.js';

const receiver = new SpanReceiver();
let stack, shop;

beforeAll(async () => {
  const options = { OTEL_EXPORTER_OTLP_ENDPOINT: await receiver.listen(), PRODUCT_COUNT: '2000' };
  stack = await startStack({ options });
  shop = new Shop(stack);
}, 240_000);

afterAll(async () => {
  await shop?.close();
  await stack?.stop();
  receiver.close();
});

/** Each try has a trace of its own. Gives that of the one which got through. */
async function traced(send, flags = '01') {
  let traceId;
  const reply = await persist(() => {
    traceId = randomBytes(16).toString('hex');
    return send({ traceparent: `00-${traceId}-00f067aa0ba902b7-${flags}` });
  });
  return { ...reply, traceId };
}

describe('traces', () => {
  const TO_WORKER = [
    'gateway: POST /api/orders',
    'gateway: checkout.placeOrder',
    'checkout: checkout.placeOrder',
    'checkout: commit orders',
    'checkout: outbox delivery',
    'checkout-worker: process orders',
  ];
  const TO_PAYMENT = [
    ...TO_WORKER,
    'checkout-worker: payment.charge',
    'payment: payment.charge',
    'payment: record charges',
  ];
  const TO_NOTIFICATION = [
    ...TO_WORKER,
    'checkout-worker: settle orders',
    'checkout-worker: outbox delivery',
    'notification: process order-events',
  ];
  const subjectsOf = (spans) =>
    new Set(spans.flatMap((s) => s.attributes['doorbuster.subject'] ?? []));
  let shoppers, placed, unsampled, read;

  // Spans leave every five seconds, so all requests are made at once.
  beforeAll(async () => {
    shoppers = await shop.shoppers(9);
    const product = await shop.product(1000);
    const buy = (shopper, flags) => {
      const key = { 'idempotency-key': `secret-key-${randomUUID()}` };
      return traced(
        (trace) => shopper.post('/api/orders', basket(product), { ...key, ...trace }),
        flags,
      );
    };
    await order(shoppers[0], basket(product));
    // One that is not sampled among them, which must not shift the others' traces.
    [unsampled, ...placed] = await Promise.all(
      shoppers.map((shopper, index) => buy(shopper, index === 0 ? '00' : '01')),
    );
    read = await traced((trace) => stack.client().get('/api/products/1234', trace));
    const account = { email: 'secret-name@example.com', password: 'secret-password' };
    await persist(() => stack.client().post('/api/auth/register?secret-query', account));
  });

  test('each order is one trace, from its request to its charge and its notification', async () => {
    for (const { body } of placed) {
      // The try that placed it, which on a busy machine may be one that timed out.
      const { traceId } = await eventually(() => {
        const span = receiver.spans.find((each) => subjectsOf([each]).has(String(body.id)));
        for (const path of [TO_PAYMENT, TO_NOTIFICATION]) {
          expect(receiver.pathTo(span?.traceId, path.at(-1))).toEqual(path);
        }
        return span;
      });
      expect(subjectsOf(receiver.trace(traceId))).toEqual(new Set([String(body.id)]));
    }
    expect(unsampled.status).toBe(201);
    expect(receiver.trace(unsampled.traceId)).toEqual([]);
  });

  test('a product read that skips Fastify continues the trace of its caller', () =>
    eventually(() => {
      const root = receiver.trace(read.traceId).find(({ name }) => name.startsWith('GET'));
      expect(root).toMatchObject({
        name: 'GET /api/products/:id',
        parentSpanId: '00f067aa0ba902b7',
        attributes: { 'http.response.status_code': 200 },
      });
    }));

  test('no span holds a token, a password or anything that was typed', async () => {
    await eventually(() => {
      expect(receiver.received).toContain('POST /api/auth/register');
      expect(receiver.spans).toContainEqual(
        expect.objectContaining({ service: 'auth', name: 'auth.register' }),
      );
    });
    const tokens = shoppers.map(({ headers }) => headers.authorization.split(' ')[1]);
    const secrets = ['secret-', ...tokens, ...Object.values(stack.home.running().secrets)];
    expect(secrets.filter((secret) => receiver.received.includes(secret))).toEqual([]);
  });
});

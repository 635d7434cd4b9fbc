import { isRefusal, MAX_PRICE_CENTS, MAX_QUANTITY, refuse } from '@doorbuster/contracts';
import fc from 'fast-check';
import { DropChecks } from '../drops/drop-checks.js';
import { decide } from './decide.js';
import { quote, sumLines } from './quote.js';

const PRODUCTS = [1, 2, 3];
const pricesAt = (priceCents) =>
  new Map(PRODUCTS.map((productId) => [productId, { productId, priceCents }]));
const upTo = (max) => fc.integer({ min: 1, max });

const basket = fc.array(
  fc.record({
    productId: upTo(3),
    quantity: upTo(3),
    priceCents: fc.constantFrom(5, 5, 5, 5, 5, 6),
  }),
  { minLength: 1, maxLength: 3 },
);

function attempt({ accountId = 1, idempotencyKey = 'a', cartRevision = null, items }) {
  const lines = sumLines(items);
  return {
    accountId,
    idempotencyKey,
    cartRevision,
    requestedLines: cartRevision ? null : lines,
    quote: quote(lines, pricesAt(5)),
  };
}

const attempts = fc.array(
  fc
    .record({
      accountId: upTo(2),
      idempotencyKey: fc.constantFrom(...'abcde'),
      cartRevision: fc.constantFrom(null, null, 'x', 'y'),
      items: basket,
    })
    .map(attempt),
  { maxLength: 30, size: 'max' },
);

test('a batch ends as its attempts would one by one, and never oversells or repeats an order', () => {
  const property = fc.property(attempts, fc.nat(12), (batch, units) => {
    const stock = new Map(PRODUCTS.map((productId) => [productId, units]));
    const { outcomes, newOrders, stockChanges } = decide(batch, [], stock);

    const known = [];
    const oneByOne = batch.map((each) => {
      const alone = decide([each], known, stock);
      known.push(...alone.newOrders);
      for (const [productId, change] of alone.stockChanges)
        stock.set(productId, stock.get(productId) + change);
      return alone.outcomes[0];
    });
    expect(outcomes).toEqual(oneByOne);

    for (const productId of PRODUCTS) {
      const lines = newOrders
        .flatMap((order) => order.lines)
        .filter((line) => line.productId === productId);
      const sold = lines.reduce((sum, { quantity }) => sum + quantity, 0);
      expect(sold).toBeLessThanOrEqual(units);
      expect(sold + (stockChanges.get(productId) ?? 0)).toBe(0);
    }
    for (const field of ['idempotencyKey', 'cartRevision']) {
      const names = newOrders
        .filter((order) => order[field])
        .map((order) => order.accountId + order[field]);
      expect(new Set(names).size).toBe(names.length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('in a drop, only admitted accounts buy, after the opening, and up to the limit', () => {
  const drop = fc.record({ opensInMs: fc.constantFrom(-1, 0, 0, 1), perAccountLimit: upTo(6) });
  const property = fc.property(attempts, drop, fc.nat(3), (batch, terms, before) => {
    for (const { accountId, quote } of batch)
      if (!isRefusal(quote)) quote.admissions = new Map([[9, accountId === 1]]);
    const bought = [{ accountId: 1, productId: 2, units: before }];
    const rules = new DropChecks(new Map([[2, { id: 9, ...terms }]]), bought);
    const { newOrders } = decide(batch, [], new Map(PRODUCTS.map((id) => [id, 1000])), rules);

    let unitsLeft = terms.perAccountLimit - before;
    for (const { accountId, lines, dropPurchases } of newOrders) {
      const line = lines.find(({ productId }) => productId === 2);
      unitsLeft -= line?.quantity ?? 0;
      expect(dropPurchases).toEqual(line ? [{ dropId: 9, unitsLeft }] : []);
      if (line) expect([accountId, terms.opensInMs <= 0, unitsLeft >= 0]).toEqual([1, true, true]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a known key is answered before any refusal, unless it comes with another body', () => {
  const one = { productId: 1, quantity: 1, priceCents: 5 };
  const first = attempt({ items: [one, one] });
  const { outcomes } = decide(
    [
      first,
      { ...first, quote: refuse('unavailable', '') },
      attempt({ items: [{ ...one, quantity: 2 }] }),
      attempt({ items: [one] }),
    ],
    [],
    new Map([[1, 2]]),
  );
  expect(outcomes.map((outcome) => outcome.refused ?? outcome.totalCents)).toEqual([
    10,
    10,
    10,
    'idempotency-key-reused',
  ]);
});

test('a total is exact, or refused', () => {
  const huge = fc.record({
    lines: upTo(20),
    quantity: fc.integer({ min: 400_000, max: MAX_QUANTITY }),
    priceCents: fc.integer({ min: 9e8, max: MAX_PRICE_CENTS }),
  });
  const property = fc.property(huge, ({ lines, quantity, priceCents }) => {
    const items = Array.from({ length: lines }, (_, index) => ({
      productId: PRODUCTS[index % 3],
      quantity,
      priceCents,
    }));
    const exact = BigInt(lines) * BigInt(quantity) * BigInt(priceCents);
    const quoted = quote(sumLines(items), pricesAt(priceCents));
    expect(isRefusal(quoted) ? quoted.refused : BigInt(quoted.totalCents)).toBe(
      exact < 2n ** 53n ? exact : 'invalid-request',
    );
  });
  fc.assert(property, { seed: 1 });
});

test('another revision of a bought cart is refused with the id that its order gets', () => {
  const items = [{ productId: 1, quantity: 1, priceCents: 5 }];
  const attempts = ['a', 'b'].map((key) =>
    attempt({ idempotencyKey: key, cartRevision: `01234567-89ab-cdef-${key}`, items }),
  );
  const { outcomes, newOrders } = decide(attempts, [], new Map([[1, 2]]));
  newOrders[0].id = 7;
  expect(JSON.parse(JSON.stringify(outcomes[1]))).toMatchObject({ extra: { orderId: 7 } });
});

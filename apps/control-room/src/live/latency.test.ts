import fc from 'fast-check';
import { latencyAt } from './latency';

test('a percentile lies in the bucket of the read that has that rank', () => {
  const bounds = [1, 10, 100, 1000];
  const counts = fc.array(fc.nat(50), { minLength: 4, maxLength: 4 });
  fc.assert(
    fc.property(counts, fc.constantFrom(0.5, 0.99), (each, share) => {
      const latency = each.map((perSecond, index) => ({ upToMs: bounds[index], perSecond }));
      const reads = each.flatMap((count, index) => Array(count).fill(index));
      const found = latencyAt(share, { latency });
      if (reads.length === 0) return expect(found).toBeNull();
      const bucket = reads[Math.ceil(share * reads.length) - 1];
      expect(found).toBeGreaterThanOrEqual(bounds[bucket - 1] ?? 0);
      expect(found).toBeLessThanOrEqual(bounds[bucket]);
    }),
    { seed: 1 },
  );
});

import { Timeline } from '../traffic/phases.js';
import { phaseOf, scaleExcerpt } from './replay.js';

/** 100 s of a log: 10 requests per second for rank 1, and 40 for rank 0 in the second half. */
const sample = Array.from({ length: 3000 }, (_, index) =>
  index < 1000 ? { at: index / 10, rank: 1 } : { at: 50 + (index - 1000) / 40, rank: 0 },
).sort((a, b) => a.at - b.at);
const excerpt = { from: 1, seconds: 100, requests: 3000, sample };

test('a log keeps its shape when it is scaled, and k6 sends exactly that', () => {
  const replay = scaleExcerpt(excerpt, { rate: 250, duration: 4, seed: 1 }, 1000);
  expect(replay.map(({ length }) => length)).toEqual([50, 50, 250, 250]);
  expect(new Set(replay[0])).toEqual(new Set([2]));
  expect(replay[3]!.filter((id) => id === 1).length / 250).toBeCloseTo(0.8, 1);

  const timeline = new Timeline({ phases: [phaseOf(replay)], products: 1000, zipf: 0, seed: 0 });
  expect(Array.from({ length: timeline.visits }, (_, index) => timeline.visitAt(index))).toEqual(
    replay.flat().map((productId) => ({ phase: 0, action: 'browse', productId })),
  );
});

test('a high rate invents no request, and a small shop is asked only for its products', () => {
  const replay = scaleExcerpt(excerpt, { rate: 5000, duration: 4, seed: 1 }, 1);
  expect(replay.flat()).toEqual(Array(3000).fill(1));
});

/** Under Zipf's law the key of rank k has a count of c ÷ k^s, a straight line on a log-log plot. */
import { medianOf, sumOf } from '../statistics.js';

/** Lower counts are mostly chance. */
const MIN_COUNT = 3;
const MIN_KEYS = 5;
/** Ranks are evenly spaced on the plot, or the many keys of the tail would decide alone. */
const RANK_STEP = 1.25;

export interface ZipfFit {
  exponent: number;
  /** How many of the top keys were fitted. */
  keys: number;
  /** R², from 0 to 1. */
  fit: number;
  /** The top key's count ÷ the count that the law gives it. A celebrity is far above 1. */
  topOverLaw: number;
}

/** `counts` are in descending order. The slope is a median (Theil–Sen), so a celebrity cannot bend it. */
export function fitZipf(counts: number[]): ZipfFit | null {
  const keys = counts.filter((count) => count >= MIN_COUNT).length;
  if (keys < MIN_KEYS) return null;
  const points: { x: number; y: number }[] = [];
  for (let rank = 1; rank <= keys; rank = Math.ceil(rank * RANK_STEP)) {
    points.push({ x: Math.log(rank), y: Math.log(counts[rank - 1]!) });
  }
  const exponent = medianOf(
    points.flatMap((a, index) => points.slice(index + 1).map((b) => (a.y - b.y) / (b.x - a.x))),
  )!;
  const heights = points.map(({ x, y }) => y + exponent * x);
  const height = medianOf(heights)!;

  const mean = sumOf(points.map(({ y }) => y)) / points.length;
  const unexplained = sumOf(heights.map((each) => (each - height) ** 2));
  const variation = sumOf(points.map(({ y }) => (y - mean) ** 2));
  const fit = unexplained === 0 ? 1 : Math.max(0, 1 - unexplained / variation);
  return { exponent, keys, fit, topOverLaw: counts[0]! / Math.exp(height) };
}

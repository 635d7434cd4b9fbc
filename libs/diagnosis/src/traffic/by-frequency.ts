/** The distinct ids, most frequent first. Sorting them is several times faster than a Map. */
export function byFrequency(ids: number[]): number[] {
  const sorted = Uint32Array.from(ids).sort();
  /** At the place where a run of equal ids starts, its length. */
  const counts = new Uint32Array(sorted.length);
  const starts: number[] = [];
  sorted.forEach((id, place) => {
    if (id !== sorted[place - 1]) starts.push(place);
    counts[starts.at(-1)!]! += 1;
  });
  return starts.sort((a, b) => counts[b]! - counts[a]!).map((start) => sorted[start]!);
}

/** The distinct ids, most frequent first. Sorting them is several times faster than a Map. */
export function byFrequency(ids: number[]): number[] {
  const sorted = Uint32Array.from(ids).sort();
  const runs: { id: number; count: number }[] = [];
  for (const id of sorted) {
    if (runs.at(-1)?.id === id) runs.at(-1)!.count += 1;
    else runs.push({ id, count: 1 });
  }
  return runs.sort((a, b) => b.count - a.count).map(({ id }) => id);
}

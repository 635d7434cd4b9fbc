/** The same numbers in [0, 1) in every run, so that one log always gives one report. */
export function seededRandom(): () => number {
  let state = 0x2545f491;
  // Marsaglia's xorshift.
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** Says for each of `total` items in turn whether it is among `wanted` that are chosen at random. */
export function sampler(wanted: number, total: number, random = seededRandom()): () => boolean {
  return () => {
    const isChosen = random() * total-- < wanted;
    if (isChosen) wanted -= 1;
    return isChosen;
  };
}

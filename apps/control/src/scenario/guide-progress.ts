import type { GuideProgress, Snapshot } from '@doorbuster/contracts';

export const NOT_STARTED: GuideProgress = { crowdSent: false, keyFound: false };

/** A step of the guide stays done after the crowd has left, for as long as the cap is on. */
export function advanceGuide(
  earlier: GuideProgress,
  { cap, crowd, hotKeys }: Pick<Snapshot, 'cap' | 'crowd' | 'hotKeys'>,
): GuideProgress {
  const kept = cap === null ? NOT_STARTED : earlier;
  return {
    crowdSent: kept.crowdSent || crowd !== null,
    keyFound: kept.keyFound || (crowd !== null && !!hotKeys?.keys.some(({ hot }) => hot)),
  };
}

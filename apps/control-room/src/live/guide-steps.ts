import type { Snapshot } from '@doorbuster/contracts';

export const isOn = ({ switches }: Snapshot, setting: string): boolean =>
  switches.some(({ name, on }) => name === setting && on);

/** Which of the guide's four steps are done. */
export function stepsDone(now: Snapshot): boolean[] {
  const { crowdSent, keyFound } = now.guide;
  // A lab's cap is not the guide's.
  const isSet = now.cap !== null && !now.lab && (crowdSent || !isOn(now, 'nearCache'));
  return [isSet, crowdSent, keyFound, isSet && keyFound && isOn(now, 'nearCache')];
}

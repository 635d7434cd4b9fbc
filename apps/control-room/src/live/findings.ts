/** The words for a diagnosis, which must agree with the headline above them. */
import type { DiagnosedHotKeys, RoomNode, Snapshot } from '@doorbuster/contracts';
import { percent, rounded, title } from '../format';

export interface Finding {
  lead?: string;
  text: string;
}

/** `hot` is the shard that the headline names. */
export function describeDiagnosis(
  { clusters, unmeasured }: DiagnosedHotKeys,
  hot: RoomNode | undefined,
): Finding[] {
  const found = clusters.flatMap(({ findings }) => findings);
  const lines: Finding[] = found.map(({ cause, subject, evidence, remedy }) => ({
    lead: `${title(cause)}: ${subject}.`,
    text: `${evidence} ${remedy}`,
  }));
  const cache = clusters.find(({ cluster }) => cluster === 'cache');
  if (hot && cache && !found.some(({ node }) => node === hot.name)) {
    // A low cap overloads a shard at rates that the diagnosis treats as noise.
    const top = cache.keys.find(({ node }) => node === hot.name);
    const shard = cache.shards.find(({ node }) => node === hot.name);
    lines.unshift(
      top && shard
        ? {
            lead: `Busiest key on ${hot.name}: ${top.key}.`,
            text: `It gets ${rounded(top.perSecond)} commands per second, which is ${percent(top.perSecond / shard.perSecond)} of that shard’s load.`,
          }
        : { text: `This sample of one second does not show why ${hot.name} is busy.` },
    );
  }
  if (lines.length === 0 && clusters.length > 0) {
    lines.push({ text: 'No key stands out on the nodes that were measured.' });
  }
  return [...lines, ...unmeasured.map((reason) => ({ text: `Not measured: ${reason}` }))];
}

/** What a diagnosis depends on. When this changes, the diagnosis is no longer shown. */
export function situationOf(now: Snapshot, hot: RoomNode | undefined): string {
  const switches = now.switches.filter(({ on }) => on).map(({ name }) => name);
  const layout = now.clusters.cache.map(({ slots }) => slots.length);
  return JSON.stringify([hot?.name, now.crowd, now.cap, now.lab, switches, layout]);
}

/** Ranks, judges and words what was measured. This is a pure function, but for the time. */
import { formatFigure } from '@doorbuster/formatting';
import { groupBy } from '@doorbuster/redis-patterns';
import { sumOf } from '../../statistics.js';
import { listCostly } from '../judge/diagnose.js';
import { groupByFamily } from '../judge/families.js';
import { findCauses, MIN_PER_SECOND, SHARE_ALERT, type Finding } from '../judge/find-causes.js';
import { OPTIONAL_STEPS, STEPS, type Gap } from '../measure/gaps.js';
import { totalOf, type Cost, type KeyLoad, type Measurements } from '../measurements.js';
import { maskSecrets } from './mask-secrets.js';
import type {
  Alert,
  Figures,
  HotKeyReport,
  KeyFigures,
  ReportedGap,
  ReportOptions,
} from './report.js';

/** With fewer commands, a share is uncertain by more than ten points. */
const FEW_COMMANDS = 100;

type Setting = Pick<HotKeyReport, 'target' | 'examined' | 'method'> & { gaps: Gap[] };

export function buildReport(
  measurements: Measurements,
  { target, examined, method, ...setting }: Setting,
  { top = 10, fullKeys = false }: ReportOptions,
): HotKeyReport {
  const { source, keys, shards } = measurements;
  const isCluster = source === 'cluster';
  const show = fullKeys ? (key: string) => key : maskSecrets;
  const total = totalOf(shards.map((shard) => shard.total));
  const secondsOn = new Map(shards.map(({ node, seconds }) => [node, seconds]));
  const hasDatabases = keys.some(({ database }) => database > 0);

  const named = keys.filter(({ isStandIn }) => !isStandIn);
  const listed = topByEachCost(named, top, (key) => key).map((key) => ({
    key: show(key.key),
    ...keyFiguresOf([key], total),
    count: Math.round(key.perSecond * secondsOn.get(key.node)!),
    commands: Object.keys(key.byCommand).sort((a, b) => key.byCommand[b]! - key.byCommand[a]!),
    ...(hasDatabases && { database: key.database }),
    ...(isCluster && { slot: key.slot, node: key.node }),
  }));
  const families = [...groupByFamily(keys)].map(([name, members]) => ({
    name,
    members,
    cost: totalOf(members),
  }));
  const alerts = findCauses(measurements, show).map((finding) => alertOf(finding, isCluster));
  const gaps = describeGaps(setting.gaps);
  const isComplete = !gaps.some(({ mayHideAlerts }) => mayHideAlerts);
  const { serverSlots, bigKeys, slowKeys } = listCostly(measurements, show);

  const report: HotKeyReport = {
    target,
    examined,
    at: new Date().toISOString(),
    verdict: alerts.length > 0 ? 'hot' : isComplete ? 'clear' : 'incomplete',
    summary: '',
    sharesFrom: shards.some(({ isByCpu }) => isByCpu) ? 'cpu' : 'commands',
    count: Math.round(sumOf(shards.map((shard) => shard.total.perSecond * shard.seconds))),
    perSecond: total.perSecond,
    alerts,
    keys: listed,
    families: topByEachCost(families, top, ({ cost }) => cost).map(({ name, members }) => ({
      family: show(name),
      ...(!members.some(({ isStandIn }) => isStandIn) && { keys: members.length }),
      ...keyFiguresOf(members, total),
    })),
    nodes: isCluster
      ? shards.map((shard) => ({ node: shard.node, ...figuresOf(shard.total, total) }))
      : [],
    slots: serverSlots,
    bigKeys,
    slowKeys,
    gaps,
    method,
  };
  return { ...report, summary: summarise(report, isComplete, measurements) };
}

function topByEachCost<Item>(items: Item[], top: number, costOf: (item: Item) => Cost): Item[] {
  const topBy = (figure: keyof Cost): Item[] =>
    items
      .filter((item) => costOf(item)[figure])
      .sort((a, b) => costOf(b)[figure]! - costOf(a)[figure]!)
      .slice(0, top);
  const chosen = new Set([...topBy('perSecond'), ...topBy('bytesPerSecond'), ...topBy('cpu')]);
  return [...chosen].sort((a, b) => costOf(b).perSecond - costOf(a).perSecond);
}

function figuresOf({ perSecond, bytesPerSecond, cpu }: Cost, total: Cost): Figures {
  // A sum over stand-ins is an estimate, and can be a little above the exact total.
  const shareOf = (part: number | null, whole: number | null): number | undefined =>
    whole ? Math.min(1, part! / whole) : undefined;
  return {
    share: shareOf(perSecond, total.perSecond) ?? 0,
    bytesShare: shareOf(bytesPerSecond, total.bytesPerSecond),
    cpuShare: shareOf(cpu, total.cpu),
    perSecond,
    bytesPerSecond: bytesPerSecond ?? undefined,
  };
}

function keyFiguresOf(keys: KeyLoad[], total: Cost): KeyFigures {
  return {
    ...figuresOf(totalOf(keys), total),
    readsPerSecond: sumOf(keys.map((key) => key.reads)),
    writesPerSecond: sumOf(keys.map((key) => Math.max(0, key.perSecond - key.reads))),
  };
}

function alertOf({ cause, subject, node, evidence, remedy }: Finding, isCluster: boolean): Alert {
  const { advice, labFolder, pattern } = remedy;
  return {
    cause,
    key: subject,
    ...(isCluster && { node }),
    evidence,
    remedy: advice,
    lab: { name: labFolder.replace(/^\d+-/, ''), readme: `load-tests/labs/${labFolder}/README.md` },
    package: {
      name: '@doorbuster/redis-patterns',
      readme: `libs/redis-patterns/src/${pattern}/README.md`,
    },
  };
}

/** Nodes that failed in the same way are told together. */
function describeGaps(gaps: Gap[]): ReportedGap[] {
  return [...groupBy(gaps, ({ step, reason }) => `${step} ${reason}`).values()].map((alike) => {
    const { step, reason, aclRule } = alike[0]!;
    const nodes = [...new Set(alike.map(({ node }) => node))].sort();
    const what =
      { connect: 'No connection to', read: 'Lines are missing from' }[step as string] ??
      `No ${step} on`;
    const message =
      `${what} ${nodes.join(', ')} (${reason}), so ${STEPS[step].lost}.` +
      (aclRule ? ` The ACL rule for it is ${aclRule}` : '');
    return { nodes, step, reason, aclRule, mayHideAlerts: !OPTIONAL_STEPS.includes(step), message };
  });
}

function summarise(
  { alerts, count, keys: [busiest] }: HotKeyReport,
  isComplete: boolean,
  { source, shards }: Measurements,
): string {
  if (alerts.length > 0) {
    const found = alerts.length === 1 ? '1 alert.' : `${alerts.length} alerts.`;
    return isComplete ? found : `${found} Not everything could be examined, so there may be more.`;
  }
  if (shards.length === 0) return 'Could not look at any key, so it is unknown whether one is hot.';
  if (!isComplete) return 'Could not look at everything, so a hot key may have been missed.';
  if (!busiest) return 'No command on a key was seen, so there is nothing to rank.';
  if (count < FEW_COMMANDS) return `No alert, but ${count} commands are too few to tell much.`;
  const share = `The busiest key has ${formatFigure(busiest.share, '%')} of the commands`;
  return source !== 'file' && busiest.share >= SHARE_ALERT && busiest.perSecond < MIN_PER_SECOND
    ? `No alert. ${share}, but fewer than ${MIN_PER_SECOND} per second.`
    : `No hot key. ${share}.`;
}

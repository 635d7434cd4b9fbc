/** `doorbuster hotkeys` without a target. The shop's control service does the measuring. */
import {
  SHOP_HOT_KEYS_PATH,
  type ClusterDiagnosis,
  type DiagnosedHotKeys,
  type ServerCost,
  type ShopHotKeys,
} from '@doorbuster/contracts';
import { printable } from '@doorbuster/diagnosis/hot-keys';
import { formatFigure } from '@doorbuster/formatting';
import { findShop } from '../shop/find-shop.js';
import { askControl } from '../shop/requests.js';
import { colors } from '../terminal/colors.js';
import { printJson, printTable, report } from '../terminal/output.js';

const KEYS_SHOWN = 10;

export async function examineShop(json = false): Promise<void> {
  const target = findShop().shopUrl;
  const seen = (await (await askControl(SHOP_HOT_KEYS_PATH)).json()) as DiagnosedHotKeys;
  for (const url of seen.silent) report(`The gateway at ${url} did not answer, and is left out.`);
  for (const reason of seen.unmeasured) report(`A cluster is left out. ${reason}`);
  if (seen.gateways === 0) throw new Error('No gateway answers. See ./doorbuster status');
  if (json) return printJson({ target, ...seen });
  console.log(`${colors.bold('The Doorbuster shop')} at ${target}\n`);
  printDemand(seen);
  seen.clusters.forEach(printDiagnosis);
}

function printDemand({ keys, perSecond }: ShopHotKeys): void {
  if (keys.length === 0) {
    return console.log('Nobody is reading products. Ask again during ./doorbuster lab celebrity');
  }
  console.log(`${formatFigure(perSecond)} product reads per second, at the gateways\n`);
  printTable(
    ['Key', 'Slot', 'Node', 'Reads', 'Share', ''],
    keys.slice(0, KEYS_SHOWN).map((key) => [...keyRow(key), key.hot ? colors.red('hot') : '']),
  );
}

function printDiagnosis(found: ClusterDiagnosis): void {
  const loads = found.shards.map(({ perSecond }) => formatFigure(perSecond, '/s'));
  console.log(`\n${colors.bold(`The ${found.cluster} cluster`)}\n`);
  const rows: [label: string, text: string][] = [
    ['Commands on each shard', loads.join(', ')],
    ['Hottest ÷ median shard', formatFigure(found.hottestOverMedian, 'x')],
    ['Top ÷ median key', formatFigure(found.topKeyOverMedian, 'x')],
    ['Headroom of the hottest', formatFigure(found.headroom, '%')],
    ['Hit ratio', formatFigure(found.hitRatio, '%')],
    ['Evictions', formatFigure(found.evictionsPerSecond, '/s')],
  ];
  for (const { key, bytes } of found.bigKeys) {
    rows.push(['Big key', `${printable(key)}, ${formatFigure(bytes, 'B')}`]);
  }
  for (const { key, command, ms } of found.slowKeys) {
    rows.push([
      'Slow key',
      `${printable(key)}, ${formatFigure(ms, 'ms')} for ${command.toUpperCase()}`,
    ]);
  }
  printTable([], rows);
  printServerCosts(
    'Key, by HOTKEYS',
    found.serverKeys.map((cost) => [printable(cost.key), cost]),
  );
  printServerCosts(
    'Slot, by SLOT-STATS',
    found.serverSlots.map((cost) => [cost.slot, cost]),
  );
  if (found.findings.length === 0) return console.log(colors.green('\nNo hot key or shard.'));

  console.log();
  printTable(['Key', 'Slot', 'Node', 'Commands', 'Share'], found.keys.map(keyRow));
  for (const { cause, subject, node, evidence, remedy } of found.findings) {
    console.log(
      `\n${colors.red(cause)}: ${printable(subject)} on ${node}\n  ${evidence}\n  ${remedy}`,
    );
  }
}

function printServerCosts(
  title: string,
  costs: [name: string | number, cost: ServerCost & { perSecond: number }][],
): void {
  if (costs.length === 0) return;
  console.log();
  printTable(
    [title, 'CPU', 'Network', 'Commands, by our sample'],
    costs.map(([name, { cpuMs, bytes, perSecond }]) => [
      name,
      formatFigure(cpuMs, 'ms'),
      formatFigure(bytes, 'B'),
      formatFigure(perSecond, '/s'),
    ]),
  );
}

function keyRow(key: Omit<ShopHotKeys['keys'][number], 'hot'>): string[] {
  const figures = [formatFigure(key.perSecond, '/s'), formatFigure(key.share, '%')];
  return [printable(key.key), `→ ${key.slot}`, `→ ${key.node ?? 'none'}`, ...figures];
}

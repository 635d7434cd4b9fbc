import type { ShopAccess } from '@doorbuster/native-stack';
import Table from 'cli-table3';

/** Progress goes to stderr, so that stdout carries only the result. */
export function report(message: string): void {
  console.error(message);
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** The terminal's width, limited to a readable range. */
export function textWidth(): number {
  return Math.max(60, Math.min(100, process.stdout.columns || 80));
}

const BORDERS = `top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right
  left left-mid mid mid-mid right right-mid`.split(/\s+/);

/** Aligned columns without borders. `head` may be empty. */
export function printTable(head: string[], rows: (string | number)[][]): void {
  const table = new Table({
    head,
    chars: { ...Object.fromEntries(BORDERS.map((border) => [border, ''])), middle: '  ' },
    style: { head: process.stdout.isTTY ? ['bold'] : [], border: [], 'padding-left': 0 },
  });
  table.push(...rows);
  console.log(table.toString().replace(/ +$/gm, ''));
}

export function printAddresses(
  shop: Pick<ShopAccess, 'shopUrl' | 'controlUrl' | 'prometheusUrl' | 'adminToken'>,
): void {
  const rows = [
    ['Shop', shop.shopUrl],
    ['API', `${shop.shopUrl}/api/docs`],
    // A browser sends no fragment to the server, so the token reaches no log.
    ['Control room', `${shop.controlUrl}/#token=${shop.adminToken}`],
    ['  to watch only', shop.controlUrl],
    ['Admin token', shop.adminToken],
  ];
  if (shop.prometheusUrl) rows.push(['Prometheus', shop.prometheusUrl]);
  printTable([], rows);
}

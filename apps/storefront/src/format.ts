const dollars = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });

export const money = (cents: number): string => dollars.format(cents / 100);
export const count = (number: number): string => number.toLocaleString('en-US');
export const counted = (number: number, noun: string): string =>
  `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

/** Such as `0:07`, `1:02:03` or `2 days 1:02:03`. */
export function duration(seconds: number): string {
  const days = Math.floor(seconds / 86_400);
  const time = new Date(seconds * 1000).toISOString().slice(11, 19);
  return days > 0
    ? `${counted(days, 'day')} ${time.replace(/^0/, '')}`
    : time.replace(/^(00:)?0?/, '');
}

/** In the device's time zone, which it names. */
export const dateAndTime = (iso: string): string =>
  new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'long' });

// A comma is taken only between thousands: "12,50" could be meant either way, so it is refused.
const WHOLE = String.raw`(\d+|\d{1,3}(?:,\d{3})+)`;

/** A count as people type it, such as `1,000`. */
export function parseCount(typed: string): number | undefined {
  const digits = new RegExp(`^${WHOLE}$`).exec(typed.trim())?.[1];
  return digits === undefined ? undefined : Number(digits.replaceAll(',', ''));
}

/** Dollars as people type them, such as `$1,299.5`, in cents. No float is involved. */
export function parseMoney(typed: string): number | undefined {
  const pattern = new RegExp(String.raw`^\$?\s*(?=\.?\d)${WHOLE}?(?:\.(\d{0,2}))?$`);
  const match = pattern.exec(typed.trim());
  if (!match) return undefined;
  const [, whole = '0', cents = ''] = match;
  return Number(whole.replaceAll(',', '') + cents.padEnd(2, '0'));
}

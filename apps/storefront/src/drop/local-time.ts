/** The value of a `datetime-local` input: a time in the device's zone, which it does not name. */

export function toLocalTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** An ISO time, or undefined. JavaScript would silently move a time that the clocks skip in spring. */
export function fromLocalTime(local: string): string | undefined {
  const time = new Date(local);
  if (Number.isNaN(time.getTime())) return undefined;
  return toLocalTime(time.toISOString()).startsWith(local) ? time.toISOString() : undefined;
}

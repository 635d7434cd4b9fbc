/**
 * Tells whether a write was refused for lack of memory: by Redis, or by a script that keeps to a
 * share of it (see `used-share.lua`). Such a write is known not to have run.
 */
export function isOutOfMemory(error: unknown): boolean {
  return error instanceof Error && /\bOOM\b/.test(error.message);
}

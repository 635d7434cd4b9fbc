/** What a process remembers of each client's window, in memory that follows the clients of now. */
import { LRUCache } from 'lru-cache';

/** Past this, the least recently seen makes room. */
const MAX_CLIENTS = 100_000;
/** Longer than a trip to Redis, which may be about to renew a window that has ended. */
const KEPT_AFTER_END_MS = 5000;

export class ClientWindows<Window extends { endsAt: number }> {
  private readonly windows = new LRUCache<string, Window>({ max: MAX_CLIENTS });

  get(key: string): Window | undefined {
    return this.windows.get(key);
  }

  /** Each new window drops up to two that have ended, so a crowd that has left is forgotten. */
  set(key: string, window: Window): void {
    const longAgo = performance.now() - KEPT_AFTER_END_MS;
    for (let dropped = 0; dropped < 2; dropped++) {
      const [oldest] = this.windows.rvalues();
      if (!oldest || oldest.endsAt > longAgo) break;
      this.windows.pop();
    }
    this.windows.set(key, window);
  }
}

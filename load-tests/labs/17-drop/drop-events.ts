/**
 * Follows a drop as a waiting page does: by the event stream, which costs Redis nothing. Every page
 * would get the same events, so one stream stands for them all.
 */
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Drop } from '@doorbuster/contracts';
import type { LabContext } from '@doorbuster/lab-runner';

const RECONNECT_MS = 500;

export class DropEvents {
  private latest?: Drop;
  private changed!: Promise<void>;
  private wakeAll = (): void => undefined;
  private readonly ending = new AbortController();
  private readonly stall: NodeJS.Timeout;

  /** It fails if the drop's figures stay the same for `stallMs`. */
  constructor(context: LabContext, productId: number, stallMs: number) {
    this.announceChange();
    const end = (reason?: unknown): void => {
      clearTimeout(this.stall);
      this.ending.abort(reason);
      this.announceChange();
    };
    this.stall = setTimeout(() => end(new Error('The line has stopped moving')), stallMs);
    const { signal } = this.ending;
    context.signal.addEventListener('abort', () => end(context.signal.reason), { signal });
    context.defer(end);
    const query = `product=${productId}&include=drop&exclude=orders`;
    void this.follow(`${context.shop.gateways[0]}/api/events?${query}`);
  }

  async until(isReached: (drop: Drop) => boolean): Promise<Drop> {
    while (!this.latest || !isReached(this.latest)) {
      this.ending.signal.throwIfAborted();
      await this.changed;
    }
    return this.latest;
  }

  /** A busy gateway can refuse a stream or end it. */
  private async follow(url: string): Promise<void> {
    while (!this.ending.signal.aborted) {
      await this.read(url).catch(() => undefined);
      await sleep(RECONNECT_MS);
    }
  }

  private async read(url: string): Promise<void> {
    const request = get(url, { signal: this.ending.signal }).on('error', () => undefined);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    let isDrop = false;
    for await (const line of createInterface({ input: response })) {
      if (line.startsWith('event: ')) isDrop = line === 'event: drop';
      if (!isDrop || !line.startsWith('data: ')) continue;
      const drop = JSON.parse(line.slice('data: '.length)) as Drop;
      if (!isDeepStrictEqual(drop, this.latest)) this.stall.refresh();
      this.latest = drop;
      this.announceChange();
    }
  }

  private announceChange(): void {
    this.wakeAll();
    this.changed = new Promise((resolve) => (this.wakeAll = resolve));
  }
}

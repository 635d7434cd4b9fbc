/**
 * Sharded pub/sub with one SSUBSCRIBE per channel, however many listeners this process has.
 *
 * Keys: none. A channel hashes to a slot like a key, and its messages stay on that shard. Classic
 * PUBLISH is copied to every node over the cluster bus.
 *
 * Guarantee: a subscription follows its slot through moves and failovers.
 * Not guaranteed: delivery. What is published during such a gap is gone, and nothing reports the
 * gap. Pair a channel with a TTL or with a Stream to catch up from.
 * When Redis is away: subscribing is tried again until it works or nobody listens.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from 'ioredis';
import { connectCluster } from '../cluster/connect-cluster.js';

const RETRY_MS = 200;

export type Listener = (message: string) => void;

export interface Subscription {
  /** Settles once Redis has confirmed the subscription, or nobody wants it any more. */
  ready: Promise<void>;
  close(): void;
}

export class Channels {
  private readonly redis: Cluster;
  private readonly open = new Map<string, { listeners: Set<Listener>; ready: Promise<void> }>();

  constructor(urls: readonly string[]) {
    this.redis = connectCluster(urls, {
      shardedSubscribers: true,
      shardedSubscriberHealthCheckInterval: 1000,
      // A refresh mends the subscriptions, and a slot move or a lost connection causes one. This is
      // for whatever slips through. It is rare, as each takes over 10 ms of the event loop.
      slotsRefreshInterval: 10_000,
    });
    this.redis.on('smessage', (channel: string, message: string) => {
      for (const listener of this.open.get(channel)?.listeners ?? []) listener(message);
    });
  }

  listen(channel: string, listener: Listener): Subscription {
    let entry = this.open.get(channel);
    if (!entry) {
      const listeners = new Set([listener]);
      entry = { listeners, ready: this.subscribe(channel, listeners) };
      this.open.set(channel, entry);
    }
    const { listeners, ready } = entry;
    listeners.add(listener);
    const close = (): void => {
      if (!listeners.delete(listener) || listeners.size > 0) return;
      this.open.delete(channel);
      // If this fails, the connection is gone and the subscription with it.
      this.redis.sunsubscribe(channel).catch(() => undefined);
    };
    return { ready, close };
  }

  disconnect(): void {
    for (const { listeners } of this.open.values()) listeners.clear();
    this.open.clear();
    this.redis.disconnect();
  }

  private async subscribe(channel: string, listeners: Set<Listener>): Promise<void> {
    while (listeners.size > 0) {
      try {
        await this.redis.ssubscribe(channel);
        return;
      } catch {
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}

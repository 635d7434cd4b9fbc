/**
 * A crowd of readers. Requests leave at a fixed rate, however slow the replies are. Bodies are
 * thrown away unparsed, and only counts are kept, so the sender needs little CPU and memory.
 */
import { Agent, get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomAt } from '../../lib/traffic/crowd.js';

const IDS_PER_LOOKUP = 50;
const FIRST_UNKNOWN_ID = 1_000_000_000;
/** At this many requests in flight, the next ones are not sent. */
const MAX_IN_FLIGHT = 1000;
const LATE_MS = 2000;
const TIMEOUT_MS = 10_000;

export interface Wave {
  reads: 'lookups' | 'unknown ids' | 'categories';
  perSecond: number;
  seconds: number;
  /** By now the shop must have recovered, and may no longer shed these. */
  mustBeServed?: boolean;
}

export interface SentWave extends Wave {
  sent: number;
  /** 200. */
  served: number;
  /** 503 with `Retry-After`. The rest got another reply, or none. */
  shed: number;
  /** Requests that had no reply after 2 s. */
  late: number;
}

export interface Flood {
  gatewayUrls: string[];
  loadKey: string;
  productCount: number;
  seed: number;
  waves: Wave[];
}

export async function sendFlood(flood: Flood): Promise<SentWave[]> {
  const { gatewayUrls, loadKey, seed } = flood;
  const agent = new Agent({ keepAlive: true, maxFreeSockets: MAX_IN_FLIGHT });
  const inFlight = new Set<Promise<unknown>>();
  const waves = flood.waves.map((wave) => ({ ...wave, sent: 0, served: 0, shed: 0, late: 0 }));
  let number = 0;

  const send = (wave: SentWave): void => {
    const url = gatewayUrls[++number % gatewayUrls.length] + pathOf(wave, number, flood);
    // Each request comes from a new client, so that no rate limit protects the shop.
    const headers = { 'x-load-client': `crowd-${seed}-${number}`, 'x-load-key': loadKey };
    const sentAt = performance.now();
    let repliedAt: number | undefined;
    const request = get(url, { agent, headers, timeout: TIMEOUT_MS }, (reply) => {
      repliedAt = performance.now();
      reply.resume().once('end', () => {
        if (reply.statusCode === 200) wave.served++;
        if (reply.statusCode === 503 && reply.headers['retry-after']) wave.shed++;
      });
    });
    request.on('timeout', () => request.destroy()).on('error', () => {});
    const closed = new Promise((resolve) => request.once('close', resolve));
    inFlight.add(closed);
    void closed.then(() => {
      inFlight.delete(closed);
      if ((repliedAt ?? performance.now()) - sentAt > LATE_MS) wave.late++;
    });
    wave.sent++;
  };

  for (const wave of waves) {
    const startedAt = performance.now();
    for (let index = 0; index < wave.perSecond * wave.seconds; index++) {
      const earlyMs = startedAt + (index * 1000) / wave.perSecond - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
      if (inFlight.size < MAX_IN_FLIGHT) send(wave);
    }
  }
  await Promise.all(inFlight);
  agent.destroy();
  return waves;
}

function pathOf({ reads }: Wave, number: number, { seed, productCount }: Flood): string {
  if (reads === 'categories') return '/api/categories';
  const [first, count] = reads === 'lookups' ? [1, productCount] : [FIRST_UNKNOWN_ID, 1e9];
  const ids = Array.from(
    { length: IDS_PER_LOOKUP },
    (_, index) => first + Math.floor(randomAt(seed, index, number) * count),
  );
  return `/api/lookup/products?ids=${ids.join()}`;
}

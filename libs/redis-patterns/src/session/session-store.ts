/**
 * Server-side sessions that any process can check or end.
 *
 * Keys: see session-keys.ts.
 * Guarantee: a session ends when it is unused for `idleMs`, and at the latest after `lifeMs`. Once
 * `end` has returned, neither a failover nor a late command brings the session back.
 * Not guaranteed: a new session may be lost in a failover. Its owner then has to sign in again.
 * When Redis is unavailable: every method that needs it rejects.
 */
import { createHmac, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { failFast } from '../client/fail-fast.js';
import { keyPrefixOf, type RedisClient } from '../client/redis-client.js';
import { ReplicatedWrites } from '../replicated-write/replicated-writes.js';
import { requirePositive } from '../require-positive.js';
import { defineScript } from '../script.js';
import { indexKey, sessionKey, tagOfOwner, tagOfToken, type SessionOwner } from './session-keys.js';

const openSession = defineScript<[endsAt: string, surplus: string[]]>('session/open-session');
const fillSession = defineScript<null>('session/fill-session');
const useSession = defineScript<string | null>('session/use-session');
const endSession = defineScript<null>('session/end-session');

const DAY_MS = 86_400_000;
const SIGNATURE_LENGTH = 11;
const EXTEND_INTERVAL_MS = 60_000;

export interface SessionPolicy {
  /** A session ends when it is unused for this long. Default: one day. */
  idleMs?: number;
  /** A session ends this long after it was opened, even if it is in use. Default: 30 days. */
  lifeMs?: number;
  /** Opening a session beyond this number ends the owner's oldest session. Default: 100. */
  maxPerOwner?: number;
  /** Needed only by `wasIssued`. Changing it does not end any session. */
  signingKey?: string;
}

/** What a process remembers of a token, so that it hashes the token once and not per request. */
interface SeenToken {
  tag: string;
  key: string;
  extendAt: number;
  wasIssued?: boolean;
}

export class SessionStore<Data = unknown> {
  private readonly redis: RedisClient;
  private readonly policy: Required<SessionPolicy>;
  private readonly replicated: ReplicatedWrites;
  /** Holds no session data. Every use still asks Redis whether the session exists. */
  private readonly seenTokens = new LRUCache<string, SeenToken>({ max: 10_000 });

  constructor(redis: RedisClient, policy: SessionPolicy = {}) {
    const { idleMs = DAY_MS, lifeMs = 30 * DAY_MS, maxPerOwner = 100, signingKey = '' } = policy;
    requirePositive({ idleMs, lifeMs, maxPerOwner });
    this.policy = { idleMs, lifeMs, maxPerOwner, signingKey };
    this.redis = failFast(redis);
    this.replicated = new ReplicatedWrites(redis);
  }

  /** Stores `data` as JSON, and returns the token. */
  async open(owner: SessionOwner, data: Data): Promise<string> {
    const json = JSON.stringify(data) ?? 'null';
    if (json === 'null') throw new TypeError('A session needs data, because null means no session');
    const { idleMs, lifeMs, maxPerOwner } = this.policy;
    const tag = tagOfOwner(owner);
    const token = this.sign(`${tag}.${randomBytes(24).toString('base64url')}`);
    const key = sessionKey(tag, token);
    const limits = [idleMs, lifeMs, maxPerOwner];
    const [endsAt, surplus] = await openSession(this.redis, [key, indexKey(tag)], limits);
    await fillSession(this.redis, [key], [endsAt, json]);
    await this.endListed(tag, surplus);
    return token;
  }

  /**
   * Returns the session's data and extends its idle timeout. A process extends a session at most
   * once per minute, or per 1% of `idleMs` if that is shorter, so it may end that much early. Other
   * uses are plain reads, which are not replicated or written to the AOF.
   */
  async use(token: string): Promise<Data | null> {
    const seen = this.see(token);
    if (!seen) return null;
    const { idleMs } = this.policy;
    const now = performance.now();
    if (now < seen.extendAt) return this.parse(await this.redis.hget(seen.key, 'data'));
    seen.extendAt = now + Math.min(EXTEND_INTERVAL_MS, idleMs / 100);
    return this.parse(await useSession(this.redis, [seen.key], [idleMs]));
  }

  /** Returns the session's data without extending its idle timeout. */
  async peek(token: string): Promise<Data | null> {
    const seen = this.see(token);
    return seen ? this.parse(await this.redis.hget(seen.key, 'data')) : null;
  }

  /** Detects a forged token without asking Redis. The session of a real token may have ended. */
  wasIssued(token: string): boolean {
    if (!this.policy.signingKey) throw new TypeError('wasIssued needs the option signingKey');
    const seen = this.see(token);
    if (!seen) return false;
    return (seen.wasIssued ??= this.sign(token.slice(0, -SIGNATURE_LENGTH)) === token);
  }

  async end(token: string): Promise<void> {
    const seen = this.see(token);
    if (seen) await this.endListed(seen.tag, [keyPrefixOf(this.redis) + seen.key]);
  }

  async endAll(owner: SessionOwner): Promise<void> {
    const tag = tagOfOwner(owner);
    await this.endListed(tag, await this.redis.zrange(indexKey(tag), '0', '-1'));
  }

  /** Closes the connections that ending a session has opened, and not the client. */
  disconnect(): void {
    this.replicated.disconnect();
  }

  private see(token: string): SeenToken | undefined {
    const known = this.seenTokens.get(token);
    if (known || !tagOfToken(token)) return known;
    // Keep a copy. A token that was cut from a long header would keep all of that header in memory.
    const copy = Buffer.from(token).toString();
    const tag = tagOfToken(copy)!;
    const seen = { tag, key: sessionKey(tag, copy), extendAt: 0 };
    this.seenTokens.set(copy, seen);
    return seen;
  }

  private sign(text: string): string {
    const hmac = createHmac('sha256', this.policy.signingKey).update(`session:${text}`);
    return text + hmac.digest('base64url').slice(0, SIGNATURE_LENGTH);
  }

  /** The index lists keys as Redis sees them, with the client's key prefix. */
  private async endListed(tag: string, listed: string[]): Promise<void> {
    if (listed.length === 0) return;
    const keys = listed.map((key) => key.slice(keyPrefixOf(this.redis).length));
    await Promise.all(
      keys.map((key) => this.replicated.write(key, (primary) => endSession(primary, [key]))),
    );
    // Update the index last, so that a retry after a failure still finds the sessions.
    await this.redis.zrem(indexKey(tag), listed);
  }

  private parse(stored: string | null): Data | null {
    return stored === null ? null : (JSON.parse(stored) as Data);
  }
}

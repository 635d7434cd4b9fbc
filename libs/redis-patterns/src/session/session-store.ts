/**
 * Sessions that every process can check and any process can end.
 *
 * Keys, on one slot for each owner so that they fail over together:
 *   session:{owner}:<SHA-256 of the token>   hash: data, endsAt. A copy of Redis holds no token.
 *   sessions:{owner}                         sorted set of those keys, for "sign out everywhere"
 * A token is `<owner>.<192 random bits><a signature of both>`.
 *
 * Guarantee: a session ends after `idleMs` unused and after `lifeMs` in any case. Once `end` has
 * returned, it stays ended through the failure of any one node.
 * Not guaranteed: a new session may be lost in a failover. Its owner signs in again.
 * When Redis is away: every method rejects. Nobody is taken for signed in, or for signed out.
 */
import { createHmac, hash, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { ClusterClient } from '../cluster/cluster-client.js';
import { ReplicatedWrites } from '../replicated-write/replicated-writes.js';
import { defineScript } from '../script.js';

const openSession = defineScript<string[]>('session/open-session');
const useSession = defineScript<string | null>('session/use-session');
const endSession = defineScript<null>('session/end-session');

const TOKEN = /^(\d{1,16})\.[\w-]{43}$/;

const SIGNATURE_LENGTH = 11;

const SLIDE_EVERY_MS = 1000;

export interface SessionPolicy {
  idleMs: number;
  lifeMs: number;
  /** One more ends the owner's oldest. */
  maxPerOwner: number;
  /** For `wasIssued` alone. Changing it ends no session. */
  signingKey?: string;
}

export const sessionIndexKey = (owner: number | string): string => `sessions:{${owner}}`;

function sessionKey(token: string): string | undefined {
  const owner = TOKEN.exec(token)?.[1];
  return owner && `session:{${owner}}:${hash('sha256', token, 'base64url')}`;
}

export class SessionStore<Data> {
  private readonly replicated: ReplicatedWrites;
  /** Keys alone. Whether a session still exists is asked of Redis every time. */
  private readonly justSlid = new LRUCache<string, true>({ max: 10_000, ttl: SLIDE_EVERY_MS });

  constructor(
    private readonly redis: ClusterClient,
    private readonly policy: SessionPolicy,
  ) {
    this.replicated = new ReplicatedWrites(redis);
  }

  /** Returns the token. */
  async open(owner: number, data: Data): Promise<string> {
    const { idleMs, lifeMs, maxPerOwner } = this.policy;
    const token = this.sign(`${owner}.${randomBytes(24).toString('base64url')}`);
    const surplus = await openSession(
      this.redis,
      [sessionKey(token)!, sessionIndexKey(owner)],
      [JSON.stringify(data), idleMs, lifeMs, maxPerOwner],
    );
    await this.endKeys(owner, surplus);
    return token;
  }

  /**
   * The session's data. This counts as use. A page makes its requests in bursts, so a process
   * slides the expiry once a second. The rest are plain reads, which no AOF or replica sees.
   */
  async use(token: string): Promise<Data | null> {
    const key = sessionKey(token);
    if (!key) return null;
    if (this.justSlid.has(key)) return this.read(key);
    this.justSlid.set(key, true);
    return this.parse(await useSession(this.redis, [key], [this.policy.idleMs]));
  }

  /** The same, without sliding the expiry. */
  async peek(token: string): Promise<Data | null> {
    const key = sessionKey(token);
    return key ? this.read(key) : null;
  }

  /** Tells a made-up token from a real one without asking Redis. A real one may have ended. */
  wasIssued(token: string): boolean {
    return this.sign(token.slice(0, -SIGNATURE_LENGTH)) === token;
  }

  async end(token: string): Promise<void> {
    const key = sessionKey(token);
    if (key) await this.endKeys(token.split('.')[0]!, [key]);
  }

  async endAll(owner: number): Promise<void> {
    await this.endKeys(owner, await this.redis.zrange(sessionIndexKey(owner), '0', '-1'));
  }

  disconnect(): void {
    this.replicated.disconnect();
  }

  private sign(text: string): string {
    const hmac = createHmac('sha256', this.policy.signingKey ?? '').update(`session:${text}`);
    return text + hmac.digest('base64url').slice(0, SIGNATURE_LENGTH);
  }

  // The index goes last, so that after a failure a second try still finds the sessions.
  private async endKeys(owner: number | string, keys: string[]): Promise<void> {
    if (keys.length === 0) return;
    await Promise.all(
      keys.map((key) => this.replicated.write(key, (primary) => endSession(primary, [key]))),
    );
    await this.redis.zrem(sessionIndexKey(owner), keys);
  }

  private async read(key: string): Promise<Data | null> {
    return this.parse(await this.redis.hget(key, 'data'));
  }

  private parse(stored: string | null): Data | null {
    return stored === null ? null : (JSON.parse(stored) as Data);
  }
}

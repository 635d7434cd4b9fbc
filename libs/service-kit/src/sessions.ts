import { SESSION_IDLE_MS, SESSION_LIFE_MS, type Account } from '@doorbuster/contracts';
import { SessionStore } from '@doorbuster/redis-patterns';
import { Injectable } from '@nestjs/common';
import { StateRedis } from './redis.js';

/**
 * Auth opens and ends sessions. Whoever has to check one asks Redis, and not auth: a session holds
 * the whole account, so a signed-in request needs neither that hop nor Postgres.
 */
@Injectable()
export class Sessions extends SessionStore<Account> {
  constructor(redis: StateRedis) {
    super(redis, { idleMs: SESSION_IDLE_MS, lifeMs: SESSION_LIFE_MS, maxPerOwner: 100 });
  }
}

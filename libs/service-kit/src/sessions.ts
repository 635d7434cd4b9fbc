import { authRpc, SESSION_IDLE_MS, SESSION_LIFE_MS, type Account } from '@doorbuster/contracts';
import { SessionStore } from '@doorbuster/redis-patterns';
import { Injectable } from '@nestjs/common';
import { Config } from './config.js';
import { StateRedis } from './redis.js';
import { Deadline } from './rpc/deadline.js';
import { RpcClient } from './rpc/rpc-client.js';

const ROLE_CHECK_TIMEOUT_MS = 1500;

/**
 * Auth opens and ends sessions. Whoever has to check one asks Redis, and not auth: a session holds
 * the whole account, so a shopper's request needs neither that hop nor Postgres.
 */
@Injectable()
export class Sessions extends SessionStore<Account> {
  constructor(
    redis: StateRedis,
    private readonly rpc: RpcClient,
    { env }: Config,
  ) {
    super(redis, {
      idleMs: SESSION_IDLE_MS,
      lifeMs: SESSION_LIFE_MS,
      maxPerOwner: 100,
      signingKey: env.SERVICE_TOKEN,
    });
  }

  /**
   * An admin's session counts only while Postgres agrees. It can outlive a demotion: its node may
   * have been unavailable, or may have lost the deletion. Rejects if auth cannot answer.
   */
  override async use(token: string): Promise<Account | null> {
    const account = await super.use(token);
    if (account?.role !== 'admin') return account;
    const deadline = new Deadline(ROLE_CHECK_TIMEOUT_MS);
    return (await this.rpc.call(authRpc.isAdmin, account.id, deadline)) ? account : null;
  }
}

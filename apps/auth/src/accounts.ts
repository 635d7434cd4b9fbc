import {
  isRefusal,
  refuse,
  type Account,
  type Attempt,
  type Refusal,
  type RoleChange,
  type ShopperTokens,
  type SignedIn,
} from '@doorbuster/contracts';
import { Sessions, type Deadline } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { AccountStore } from './account-store.js';
import { AttemptLimit } from './attempt-limit.js';
import { Passwords } from './passwords.js';

const SESSIONS_OPENED_AT_ONCE = 500;

@Injectable()
export class Accounts {
  constructor(
    private readonly store: AccountStore,
    private readonly passwords: Passwords,
    private readonly sessions: Sessions,
    private readonly attempts: AttemptLimit,
  ) {}

  async register(
    { email, password, client }: Attempt,
    deadline: Deadline,
  ): Promise<SignedIn | Refusal> {
    const limited = await this.attempts.take(client, email);
    if (limited) return limited;
    const passwordHash = await this.passwords.hash(password, deadline);
    if (isRefusal(passwordHash)) return passwordHash;

    const account = await this.store.insert(email, passwordHash);
    if (!account) return refuse('email-taken', 'This e-mail address has an account already');
    return { token: await this.sessions.open(account.id, account) };
  }

  async signIn(
    { email, password, client }: Attempt,
    deadline: Deadline,
  ): Promise<SignedIn | Refusal> {
    const limited = await this.attempts.take(client, email);
    if (limited) return limited;
    const found = await this.store.find(email);
    const matches = await this.passwords.matches(password, found?.passwordHash, deadline);
    if (isRefusal(matches)) return matches;
    if (!found || !matches) return refuse('wrong-credentials', 'Wrong e-mail address or password');

    const { account } = found;
    const token = await this.sessions.open(account.id, account);
    // An admin who was demoted while the password was being checked must not keep this session.
    if (account.role === 'admin' && (await this.store.find(email))?.account.role !== 'admin') {
      await this.sessions.end(token);
      return refuse('conflict', 'The account has just changed. Sign in again');
    }
    return { token };
  }

  /** Sessions carry the role, so a change of role ends them. */
  async setRole(change: RoleChange): Promise<Account | Refusal> {
    const account = await this.store.setRole(change);
    if (!account) return refuse('not-found', 'No account has this e-mail address');
    await this.sessions.endAll(account.id);
    return account;
  }

  async createLoadShoppers(count: number): Promise<ShopperTokens> {
    const accounts = await this.store.insertLoadShoppers(count);
    const limit = pLimit(SESSIONS_OPENED_AT_ONCE);
    const opened = accounts.map((account) => limit(() => this.sessions.open(account.id, account)));
    return { tokens: await Promise.all(opened) };
  }
}

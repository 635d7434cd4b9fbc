import {
  authRpc,
  type Account,
  type Attempt,
  type LoadShoppers,
  type Refusal,
  type RoleChange,
  type ShopperTokens,
  type SignedIn,
} from '@doorbuster/contracts';
import { Answers, Deadline, Sessions } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { Accounts } from './accounts.js';

@Controller()
export class AuthController {
  constructor(
    private readonly accounts: Accounts,
    private readonly sessions: Sessions,
  ) {}

  @Answers(authRpc.register)
  register(attempt: Attempt, deadline: Deadline): Promise<SignedIn | Refusal> {
    return this.accounts.register(attempt, deadline);
  }

  @Answers(authRpc.signIn)
  signIn(attempt: Attempt, deadline: Deadline): Promise<SignedIn | Refusal> {
    return this.accounts.signIn(attempt, deadline);
  }

  @Answers(authRpc.signOut)
  signOut(token: string): Promise<void> {
    return this.sessions.end(token);
  }

  @Answers(authRpc.signOutEverywhere)
  signOutEverywhere(accountId: number): Promise<void> {
    return this.sessions.endAll(accountId);
  }

  @Answers(authRpc.setRole)
  setRole(change: RoleChange): Promise<Account | Refusal> {
    return this.accounts.setRole(change);
  }

  @Answers(authRpc.createShoppers)
  createShoppers({ count }: LoadShoppers): Promise<ShopperTokens> {
    return this.accounts.createLoadShoppers(count);
  }
}

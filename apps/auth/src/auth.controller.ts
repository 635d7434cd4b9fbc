import {
  authRpc,
  type Account,
  type Attempt,
  type LoadShoppers,
  type Refusal,
  type RoleChangeRequest,
  type ShopperTokens,
  type SignedIn,
} from '@doorbuster/contracts';
import { Answers, Deadline, Sessions } from '@doorbuster/service-kit';
import { Controller } from '@nestjs/common';
import { Accounts } from './accounts.js';
import { Roles } from './roles.js';

@Controller()
export class AuthController {
  constructor(
    private readonly accounts: Accounts,
    private readonly roles: Roles,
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
  setRole(request: RoleChangeRequest): Promise<Account | Refusal> {
    return this.roles.change(request);
  }

  @Answers(authRpc.isAdmin)
  isAdmin(accountId: number): Promise<boolean> {
    return this.roles.isAdmin(accountId);
  }

  @Answers(authRpc.createShoppers)
  createShoppers({ count }: LoadShoppers): Promise<ShopperTokens> {
    return this.accounts.createLoadShoppers(count);
  }
}

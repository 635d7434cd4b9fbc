import {
  account,
  authRpc,
  credentials,
  loadShoppers,
  registration,
  roleChange,
  SESSION_COOKIE,
  SESSION_LIFE_MS,
  shopperTokens,
  signedIn,
  type Account,
  type Credentials,
  type LoadShoppers,
  type RoleChange,
  type ShopperTokens,
  type SignedIn,
} from '@doorbuster/contracts';
import { RefusedError, RpcClient, unlessRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Post, Put, Res } from '@nestjs/common';
import { serialize } from 'cookie';
import type { FastifyReply } from 'fastify';
import { Access } from '../admission/access.js';
import { From, type Caller, type Shopper } from '../admission/caller.js';
import { SIGNED_OUT, tokenOf } from '../admission/credentials.js';
import { Replies } from '../openapi.js';

const Reply = Res({ passthrough: true });

@Controller('api')
export class AccountsController {
  constructor(private readonly rpc: RpcClient) {}

  @Post('auth/register')
  @Access('public')
  @Replies(201, 'Open an account, and sign in', signedIn)
  async register(
    @Body({ schema: registration }) body: Credentials,
    @From() { client, deadline }: Caller,
    @Reply reply: FastifyReply,
  ): Promise<SignedIn> {
    const result = await this.rpc.call(authRpc.register, { ...body, client }, deadline);
    return withCookie(reply, unlessRefused(result));
  }

  @Post('auth/login')
  @Access('public')
  @Replies(200, 'Sign in', signedIn)
  async signIn(
    @Body({ schema: credentials }) body: Credentials,
    @From() { client, deadline }: Caller,
    @Reply reply: FastifyReply,
  ): Promise<SignedIn> {
    const result = await this.rpc.call(authRpc.signIn, { ...body, client }, deadline);
    return withCookie(reply, unlessRefused(result));
  }

  // The token is ended even if it no longer names a session: after a 503, the primary may have
  // forgotten it while the replica has not.
  @Post('auth/logout')
  @Access('optional')
  @Replies(204, 'Sign out')
  async signOut(@From() { session, deadline }: Caller, @Reply reply: FastifyReply): Promise<void> {
    const token = tokenOf(reply.request);
    if (token) await this.rpc.call(authRpc.signOut, token, deadline);
    withCookie(reply, { token: '' });
    if (!session) throw new RefusedError(SIGNED_OUT);
  }

  @Post('auth/logout-everywhere')
  @Access('shopper')
  @Replies(204, 'End every session of this account')
  async signOutEverywhere(
    @From() { session, deadline }: Shopper,
    @Reply reply: FastifyReply,
  ): Promise<void> {
    await this.rpc.call(authRpc.signOutEverywhere, session.account.id, deadline);
    withCookie(reply, { token: '' });
  }

  @Get('auth/me')
  @Access('shopper')
  @Replies(200, 'The signed-in account', account)
  me(@From() { session }: Shopper): Account {
    return session.account;
  }

  @Put('admin/role')
  @Access('admin')
  @Replies(200, "Set an account's role, which signs it out everywhere", account)
  async setRole(
    @Body({ schema: roleChange }) change: RoleChange,
    @From() { session, deadline }: Caller,
  ): Promise<Account> {
    const request = { ...change, adminId: session?.account.id };
    return unlessRefused(await this.rpc.call(authRpc.setRole, request, deadline));
  }

  @Post('admin/shoppers')
  @Access('admin')
  @Replies(201, 'Make signed-in shoppers for a load test', shopperTokens)
  createShoppers(
    @Body({ schema: loadShoppers }) body: LoadShoppers,
    @From() { deadline }: Caller,
  ): Promise<ShopperTokens> {
    return this.rpc.call(authRpc.createShoppers, body, deadline);
  }
}

/** An empty token clears the cookie. */
function withCookie(reply: FastifyReply, result: SignedIn): SignedIn {
  const cookie = serialize(SESSION_COOKIE, result.token, {
    path: '/',
    httpOnly: true,
    sameSite: 'lax',
    secure: reply.request.protocol === 'https',
    maxAge: result.token ? SESSION_LIFE_MS / 1000 : 0,
  });
  reply.header('set-cookie', cookie).header('cache-control', 'no-store');
  return result;
}

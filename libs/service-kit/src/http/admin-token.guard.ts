import { refuse } from '@doorbuster/contracts';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Config } from '../config.js';
import { RefusedError } from '../errors.js';
import { bearerToken, secretCheck } from '../secrets.js';

/** For routes that take the install's admin token and no session. */
@Injectable()
export class AdminTokenGuard implements CanActivate {
  private readonly isAdminToken: (guess: unknown) => boolean;

  constructor(config: Config) {
    this.isAdminToken = secretCheck(config.env.ADMIN_TOKEN);
  }

  canActivate(context: ExecutionContext): true {
    const { headers } = context.switchToHttp().getRequest<FastifyRequest>();
    if (this.isAdminToken(bearerToken(headers.authorization))) return true;
    throw new RefusedError(refuse('signed-out', 'This takes the admin token as a bearer token'));
  }
}

import { refuse } from '@doorbuster/contracts';
import { Controller, Injectable, Post, UseGuards } from '@nestjs/common';
import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Config } from '../config.js';
import { RefusedError } from '../errors.js';
import { EXIT_PATH, FREEZE_MS, FREEZE_PATH } from '../platform/platform.js';
import { bearerToken, secretCheck } from '../secrets.js';

const OK = { ok: true };

@Injectable()
class LabTokenGuard implements CanActivate {
  constructor(private readonly config: Config) {}

  canActivate(context: ExecutionContext): true {
    const { headers } = context.switchToHttp().getRequest<FastifyRequest>();
    if (secretCheck(this.config.env.LAB_TOKEN!)(bearerToken(headers.authorization))) return true;
    throw new RefusedError(
      refuse('signed-out', 'This takes the LAB_TOKEN of this service as a bearer token'),
    );
  }
}

/** For labs, which cannot send a signal to a container. A service has these only with LAB_TOKEN. */
@Controller()
@UseGuards(LabTokenGuard)
export class CrashHooksController {
  /** A crash, with no clean-up. */
  @Post(EXIT_PATH)
  exit(): object {
    setImmediate(() => process.exit(1));
    return OK;
  }

  /** The event loop stands still, and every connection stays open. */
  @Post(FREEZE_PATH)
  freeze(): object {
    setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FREEZE_MS));
    return OK;
  }
}

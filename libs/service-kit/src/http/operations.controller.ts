import { refuse } from '@doorbuster/contracts';
import { Controller, Get, Header, HttpCode, Post } from '@nestjs/common';
import { Registry } from 'prom-client';
import { RefusedError } from '../errors.js';
import { Membership } from '../membership.js';
import { REFRESH_PATH } from '../platform/platform.js';
import { Answers } from '../rpc/answers.js';
import { ping } from '../rpc/wire.js';

const OK = { ok: true };

/** What every service answers, whatever its job. */
@Controller()
export class OperationsController {
  constructor(
    private readonly membership: Membership,
    private readonly registry: Registry,
  ) {}

  @Get('healthz')
  health(): object {
    return OK;
  }

  /** An outage of a store does not make a replica unready: its twins would be no better. */
  @Get('readyz')
  readiness(): object {
    if (this.membership.joined) return OK;
    throw new RefusedError(refuse('unavailable', 'Starting or stopping'));
  }

  @Get('metrics')
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  metrics(): Promise<string> {
    return this.registry.metrics();
  }

  /** It takes no token: it only does now what the service does every second anyway. */
  @Post(REFRESH_PATH)
  @HttpCode(200)
  async refresh(): Promise<object> {
    await this.membership.refresh();
    return OK;
  }

  @Answers(ping)
  ping(): null {
    return null;
  }
}

/**
 * Load shedding. Each route has its own bulkheads, so a crowd on one route takes no room from any
 * other. A request that finds no room gets 503 at once, and costs no other service anything.
 *
 * A request holds a place twice: while it is admitted, and while its handler runs. It holds none
 * while its body arrives or its reply leaves, or slow clients could keep every place.
 */
import { refuse } from '@doorbuster/contracts';
import { LiveSettings, problemReply } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { DirectReplies } from '../direct-replies.js';
import type { AccessRule } from './access.js';
import { AdaptiveLimit } from './adaptive-limit.js';
import { Bulkhead } from './bulkhead.js';

export const OVERLOADED = refuse('unavailable', 'The shop is overloaded. Try again shortly');

/** Gives the way to leave. If there is no room, it sends the 503 and gives undefined. */
export type Entrance = (
  request: FastifyRequest,
  reply: FastifyReply,
  owner: string | number | undefined,
) => (() => void) | undefined;

@Injectable()
export class LoadShedding {
  constructor(
    private readonly settings: LiveSettings,
    private readonly direct: DirectReplies,
  ) {}

  newBulkhead(): Bulkhead {
    return new Bulkhead(() => this.settings.current.underWayLimit);
  }

  /**
   * Expensive requests have a bulkhead of their own, so that they cannot crowd out the cheap ones.
   * It shrinks while they are slow.
   */
  newEntrance({ cost: costOf }: AccessRule): Entrance {
    const cheap = this.newBulkhead();
    const limit = new AdaptiveLimit();
    const expensive = new Bulkhead(() => this.settings.current.underWayLimit * limit.share);
    return (request, reply, owner) => {
      const cost = costOf?.(request) ?? 1;
      const leave = (cost > 1 ? expensive : cheap).enter(cost, owner);
      if (!leave) this.direct.send(reply.hijack().raw, problemReply(OVERLOADED));
      if (!leave || cost <= 1) return leave;
      const stopTiming = limit.start();
      return () => {
        leave();
        stopTiming();
      };
    };
  }
}

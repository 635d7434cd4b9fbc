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
import { ModuleRef } from '@nestjs/core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { DirectReplies } from '../direct-replies.js';
import type { AccessRule } from './access.js';
import { AdaptiveLimit } from './adaptive-limit.js';
import { Bulkhead } from './bulkhead.js';

export const OVERLOADED = refuse('unavailable', 'The shop is overloaded. Try again shortly');

const REPLY_BYTES_PER_UNIT = 10_000;

/** Gives the way to leave. If there is no room, it sends the 503 and gives undefined. */
export type Entrance = (
  request: FastifyRequest,
  reply: FastifyReply,
  owner: string | number | undefined,
) => (() => void) | undefined;

@Injectable()
export class LoadShedding {
  /**
   * A request does not show the size of the cart or the order that it names, but its reply does. So
   * after a large reply, all of that account's requests count as expensive for a while.
   */
  private readonly largeAccounts = new LRUCache<number, number>({ max: 10_000, ttl: 10 * 60_000 });

  constructor(
    private readonly settings: LiveSettings,
    private readonly direct: DirectReplies,
    private readonly modules: ModuleRef,
  ) {}

  newBulkhead(): Bulkhead {
    return new Bulkhead(() => this.settings.current.underWayLimit);
  }

  /**
   * Expensive requests have a bulkhead of their own, so that they cannot crowd out the cheap ones.
   * It shrinks while they are slow.
   */
  newEntrance(rule: AccessRule): Entrance {
    const provider = rule.costFrom && this.modules.get(rule.costFrom, { strict: false });
    const costOf = provider?.costOf.bind(provider) ?? rule.cost;
    const cheap = this.newBulkhead();
    const limit = new AdaptiveLimit();
    const expensive = new Bulkhead(() => this.settings.current.underWayLimit * limit.share);
    return (request, reply, owner) => {
      const accountId = request.admitted?.session?.account.id;
      const learned = accountId === undefined ? undefined : this.largeAccounts.get(accountId);
      const cost = Math.max(costOf?.(request) ?? 1, learned ?? 0);
      if (cost === 0) return () => undefined;
      // Before it is admitted, a request has cost no more than any other, whatever it claims.
      const counted = request.admitted ? cost : Math.min(cost, 1);
      const leave = (cost > 1 ? expensive : cheap).enter(counted, owner);
      if (!leave) this.direct.send(reply.hijack().raw, problemReply(OVERLOADED));
      if (!leave || !request.admitted) return leave;

      const stopTiming = cost > 1 ? limit.start() : undefined;
      return () => {
        leave();
        stopTiming?.();
        if (accountId !== undefined) this.learnCost(accountId, reply);
      };
    };
  }

  private learnCost(accountId: number, reply: FastifyReply): void {
    const cost = Math.floor(Number(reply.getHeader('content-length')) / REPLY_BYTES_PER_UNIT);
    if (cost > 1) this.largeAccounts.set(accountId, cost);
  }
}

import {
  checkoutRpc,
  describeIssues,
  idempotencyKey,
  isRefusal,
  newOrder,
  order,
  orderIdParams,
  orderPage,
  orderQuery,
  receipt,
  refuse,
  type NewOrder,
  type Order,
  type OrderIdParams,
  type OrderPage,
  type OrderQuery,
} from '@doorbuster/contracts';
import { RefusedError, RpcClient, sendProblem, unlessRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access } from '../admission/access.js';
import { From, type Shopper } from '../admission/caller.js';
import { Replies } from '../openapi.js';

/** A page can hold as many lines as the largest order. */
const COST_OF_PAGE = 10;
const LINES_PER_UNIT = 20;
const BYTES_PER_LINE = 50;

@Controller('api/orders')
export class OrdersController {
  constructor(private readonly rpc: RpcClient) {}

  @Post()
  @Access('shopper', { cost: costOfOrder })
  @Replies(201, 'Buy some items, or the cart. A repeat gives the same order', receipt)
  @ApiHeader({
    name: 'Idempotency-Key',
    required: true,
    description: 'New for each order, and the same for each retry of it',
    schema: { type: 'string', minLength: 1, maxLength: 255 },
  })
  async place(
    @Body({ schema: newOrder }) order: NewOrder,
    @From() { session, deadline }: Shopper,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const request = { accountId: session.account.id, idempotencyKey: keyOf(reply), order };
    const outcome = await this.rpc.call(checkoutRpc.placeOrder, request, deadline);
    // Not thrown: in a flash sale most replies are `sold-out`, and an Error is costly to make.
    if (isRefusal(outcome)) sendProblem(reply, outcome);
    else reply.header('location', `/api/orders/${outcome.id}`).send(outcome);
  }

  @Get()
  @Access('shopper', { cost: () => COST_OF_PAGE })
  @Replies(200, 'Your orders, newest first. A page ends early at 2,000 lines', orderPage)
  async list(
    @Query({ schema: orderQuery }) query: OrderQuery,
    @From() { session, deadline }: Shopper,
  ): Promise<OrderPage> {
    const wanted = { ...query, accountId: session.account.id };
    return unlessRefused(await this.rpc.call(checkoutRpc.orders, wanted, deadline));
  }

  @Get(':id')
  @Access('shopper')
  @Replies(200, 'One of your orders', order)
  async get(
    @Param({ schema: orderIdParams }) { id }: OrderIdParams,
    @From() { session, deadline }: Shopper,
  ): Promise<Order> {
    const wanted = { accountId: session.account.id, id };
    return unlessRefused(await this.rpc.call(checkoutRpc.order, wanted, deadline));
  }
}

/** By its lines, which are estimated from the size of the body until that has been read. */
function costOfOrder({ body, headers }: FastifyRequest): number {
  const { items } = (body ?? {}) as { items?: unknown };
  const lines = Array.isArray(items)
    ? items.length
    : Number(headers['content-length'] ?? 0) / BYTES_PER_LINE;
  return Math.max(1, Math.ceil(lines / LINES_PER_UNIT));
}

function keyOf({ request }: FastifyReply): string {
  const { data, error } = idempotencyKey.safeParse(request.headers['idempotency-key'] ?? '');
  if (!error) return data;
  const detail = `The Idempotency-Key header ${describeIssues(error.issues)}`;
  throw new RefusedError(refuse('invalid-request', detail));
}

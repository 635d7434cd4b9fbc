import {
  checkoutRpc,
  heldOrderDecision,
  heldOrderPage,
  orderIdParams,
  orderQuery,
  receipt,
  type HeldOrderDecision,
  type HeldOrderPage,
  type OrderIdParams,
  type OrderQuery,
  type Receipt,
} from '@doorbuster/contracts';
import { RpcClient, unlessRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Access } from '../admission/access.js';
import { From, type Caller } from '../admission/caller.js';
import { Replies } from '../openapi.js';

@Controller('api/admin/held-orders')
export class HeldOrdersController {
  constructor(private readonly rpc: RpcClient) {}

  @Get()
  @Access('admin')
  @Replies(200, 'Orders that payment has refused for good, oldest first', heldOrderPage)
  list(
    @Query({ schema: orderQuery }) query: OrderQuery,
    @From() { deadline }: Caller,
  ): Promise<HeldOrderPage> {
    return this.rpc.call(checkoutRpc.heldOrders, query, deadline);
  }

  @Post(':id')
  @Access('admin')
  @Replies(200, 'Charge a held order under a new key, or decline it', receipt)
  async decide(
    @Param({ schema: orderIdParams }) { id }: OrderIdParams,
    @Body({ schema: heldOrderDecision }) { decision }: HeldOrderDecision,
    @From() { deadline }: Caller,
  ): Promise<Receipt> {
    return unlessRefused(
      await this.rpc.call(checkoutRpc.decideHeldOrder, { id, decision }, deadline),
    );
  }
}

import {
  cart,
  cartEdit,
  cartLineParams,
  cartRpc,
  type Cart,
  type CartEdit,
  type CartLineParams,
} from '@doorbuster/contracts';
import { RpcClient, unlessRefused } from '@doorbuster/service-kit';
import { Body, Controller, Get, Param, Put, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Access } from '../admission/access.js';
import { From, type Shopper } from '../admission/caller.js';
import { ClientName } from '../admission/client-name.js';
import { Replies } from '../openapi.js';

@Controller('api/cart')
export class CartController {
  constructor(
    private readonly rpc: RpcClient,
    private readonly clientName: ClientName,
  ) {}

  @Get()
  @Access('shopper')
  @Replies(200, 'Your cart', cart)
  read(@From() { session, deadline }: Shopper): Promise<Cart> {
    return this.rpc.call(cartRpc.read, session.account.id, deadline);
  }

  @Put('items/:productId')
  @Access('shopper')
  @Replies(200, 'Set the quantity of a product, at the price that you saw', cart)
  async edit(
    @Param({ schema: cartLineParams }) { productId }: CartLineParams,
    @Body({ schema: cartEdit }) body: CartEdit,
    @From() { session, deadline }: Shopper,
    @Req() request: FastifyRequest,
  ): Promise<Cart> {
    const network = unlessRefused(this.clientName.of(request));
    const edit = { ...body, accountId: session.account.id, productId, network };
    return unlessRefused(await this.rpc.call(cartRpc.edit, edit, deadline));
  }
}

import { Module } from '@nestjs/common';
import { CartController } from './cart.controller.js';
import { Carts } from './carts.js';
import { EditCart } from './edit-cart.js';
import { Purchases } from './purchases.js';

@Module({
  controllers: [CartController],
  providers: [Carts, EditCart, Purchases],
  exports: [Carts],
})
export class CartModule {}

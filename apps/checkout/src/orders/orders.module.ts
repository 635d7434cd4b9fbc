import { Module } from '@nestjs/common';
import { CartModule } from '../cart/cart.module.js';
import { DropsModule } from '../drops/drops.module.js';
import { InventoryModule } from '../inventory/inventory.module.js';
import { BacklogModule } from './backlog.module.js';
import { OrderCommitter } from './order-committer.js';
import { OrderHistory } from './order-history.js';
import { OrdersController } from './orders.controller.js';
import { PlaceOrder } from './place-order.js';

@Module({
  imports: [BacklogModule, CartModule, DropsModule, InventoryModule],
  controllers: [OrdersController],
  providers: [OrderCommitter, OrderHistory, PlaceOrder],
})
export class OrdersModule {}

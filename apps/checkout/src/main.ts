import {
  reportQueueStats,
  startService,
  StateRedis,
  StateRedisModule,
} from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { Registry } from 'prom-client';
import { BlockedStock } from './blocked-stock.js';
import { Books } from './books.js';
import { CartModule } from './cart/cart.module.js';
import { CheckoutController } from './checkout.controller.js';
import { OrderHistory } from './order-history.js';
import { Backlog } from './placing/backlog.js';
import { OrderCommitter } from './placing/order-committer.js';
import { PlaceOrder } from './placing/place-order.js';
import { prepareSchema } from './prepare-schema.js';
import { HeldOrders } from './settling/held-orders.js';
import { StockRoom } from './stock-room.js';
import { Terms } from './terms.js';

@Module({
  imports: [StateRedisModule, CartModule],
  controllers: [CheckoutController],
  providers: [
    Backlog,
    BlockedStock,
    Books,
    HeldOrders,
    OrderCommitter,
    OrderHistory,
    PlaceOrder,
    StockRoom,
    Terms,
  ],
})
class CheckoutModule {}

await startService({
  name: 'checkout',
  module: CheckoutModule,
  answersRpc: true,
  prepareSchema,
  // Here rather than in the worker: the depth of a queue matters most when no worker is running.
  configure: (app) => reportQueueStats(app.get(StateRedis), app.get(Registry)),
});

import {
  PlatformModule,
  reportQueueStats,
  StateRedis,
  StateRedisModule,
} from '@doorbuster/platform';
import { Module } from '@nestjs/common';
import { Registry } from 'prom-client';
import { CartModule } from './cart/cart.module.js';
import { DatabaseModule, prepareSchema } from './database/database.module.js';
import { DropsModule } from './drops/drops.module.js';
import { HeldOrdersModule } from './held-orders/held-orders.module.js';
import { InventoryModule } from './inventory/inventory.module.js';
import { OrdersModule } from './orders/orders.module.js';

@Module({
  imports: [
    PlatformModule.forRoot({ service: 'checkout', prepareSchema }),
    StateRedisModule,
    DatabaseModule,
    CartModule,
    DropsModule,
    HeldOrdersModule,
    InventoryModule,
    OrdersModule,
  ],
})
export class AppModule {
  // Checkout reports this, not the worker: queue depth matters most when no worker is running.
  constructor(redis: StateRedis, registry: Registry) {
    reportQueueStats(redis, registry);
  }
}

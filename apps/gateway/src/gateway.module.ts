import { CacheRedisModule, StateRedisModule } from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { AccountsController } from './accounts/accounts.controller.js';
import { AdmissionModule } from './admission/admission.module.js';
import { CartController } from './cart/cart.controller.js';
import { HeldOrdersController } from './orders/held-orders.controller.js';
import { OrdersController } from './orders/orders.controller.js';
import { EventsController } from './events/events.controller.js';
import { NotificationLinks } from './events/notification-links.js';
import { OpenStreams } from './events/open-streams.js';
import { ExpressLane } from './products/express-lane.js';
import { HotKeysController } from './products/hot-keys.controller.js';
import { KeyPlaceController } from './products/key-place.controller.js';
import { LookupsController } from './products/lookups.controller.js';
import { ProductReads } from './products/product-reads.js';
import { ProductReplies } from './products/product-replies.js';
import { ProductsController } from './products/products.controller.js';
import { RankingsController } from './rankings/rankings.controller.js';
import { ViewCounter } from './rankings/view-counter.js';
import { RequestMetrics } from './request-metrics.js';
import { StockController } from './stock/stock.controller.js';

@Module({
  imports: [CacheRedisModule, StateRedisModule, AdmissionModule],
  controllers: [
    AccountsController,
    ProductsController,
    HotKeysController,
    KeyPlaceController,
    LookupsController,
    EventsController,
    CartController,
    OrdersController,
    HeldOrdersController,
    StockController,
    RankingsController,
  ],
  providers: [
    ExpressLane,
    NotificationLinks,
    OpenStreams,
    ProductReads,
    ProductReplies,
    RequestMetrics,
    ViewCounter,
  ],
})
export class GatewayModule {}

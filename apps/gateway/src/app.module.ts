import {
  CacheRedisModule,
  PlatformModule,
  SessionsModule,
  StateRedisModule,
} from '@doorbuster/platform';
import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AuthModule } from './auth/auth.module.js';
import { AuthenticationGuard } from './auth/authentication.guard.js';
import { CsrfGuard } from './auth/csrf.guard.js';
import { RolesGuard } from './auth/roles.guard.js';
import { CartModule } from './cart/cart.module.js';
import { DocsModule } from './docs/docs.module.js';
import { DropsModule } from './drops/drops.module.js';
import { EventsModule } from './events/events.module.js';
import { LoadShedding } from './load-shedding/load-shedding.js';
import { LoadSheddingModule } from './load-shedding/load-shedding.module.js';
import { MetricsModule } from './metrics/metrics.module.js';
import { OrdersModule } from './orders/orders.module.js';
import { PagesModule } from './pages/pages.module.js';
import { ProductsModule } from './products/products.module.js';
import { RankingsModule } from './rankings/rankings.module.js';
import { BrowseLimitGuard } from './rate-limit/browse-limit.guard.js';
import { BrowseLimitModule } from './rate-limit/browse-limit.module.js';
import { ShellModule } from './shell/shell.module.js';
import { StockModule } from './stock/stock.module.js';

@Module({
  imports: [
    PlatformModule.forRoot({ service: 'gateway' }),
    CacheRedisModule,
    StateRedisModule,
    SessionsModule,
    LoadSheddingModule,
    BrowseLimitModule,
    MetricsModule,
    AuthModule,
    ProductsModule,
    StockModule,
    CartModule,
    OrdersModule,
    DropsModule,
    RankingsModule,
    PagesModule,
    EventsModule,
    DocsModule,
    ShellModule,
  ],
  // Guards run in this order. The rate limit comes after authentication, because it counts by
  // account. It comes before the roles, so that requests without a right count too.
  providers: [
    { provide: APP_GUARD, useClass: CsrfGuard },
    { provide: APP_GUARD, useClass: AuthenticationGuard },
    { provide: APP_GUARD, useClass: BrowseLimitGuard },
    { provide: APP_GUARD, useClass: RolesGuard },
    { provide: APP_GUARD, useExisting: LoadShedding },
  ],
})
export class AppModule {}

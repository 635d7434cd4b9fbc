import { serviceOptions } from '@doorbuster/contracts';
import {
  CacheRedisModule,
  migrate,
  readEnvironment,
  startService,
  StateRedisModule,
} from '@doorbuster/service-kit';
import { Module } from '@nestjs/common';
import { z } from 'zod';
import { CatalogController } from './catalog.controller.js';
import { Categories } from './categories.js';
import { ProductCache } from './product-cache.js';
import { ProductEditor } from './product-editor.js';
import { ProductSearch } from './product-search.js';
import { ProductStore } from './product-store.js';
import { seedProducts } from './seed/seed-products.js';

@Module({
  imports: [CacheRedisModule, StateRedisModule],
  controllers: [CatalogController],
  providers: [Categories, ProductCache, ProductEditor, ProductSearch, ProductStore],
})
class CatalogModule {}

const { PRODUCT_COUNT } = readEnvironment(
  z.object({ PRODUCT_COUNT: serviceOptions.PRODUCT_COUNT }),
);

await startService({
  name: 'catalog',
  module: CatalogModule,
  answersRpc: true,
  prepareSchema: async (client) => {
    await migrate(client, 'catalog', new URL('../migrations', import.meta.url));
    await seedProducts(client, PRODUCT_COUNT);
  },
});

import {
  INVALIDATION_CHANNEL,
  productCachePolicy,
  productKey,
  type Invalidation,
} from '@doorbuster/contracts';
import { CacheAside, MISSING, type Served, type Versioned } from '@doorbuster/redis-patterns';
import { CacheRedis, LiveSettings } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { ProductStore } from './product-store.js';

/** Products by id: cache-aside over Postgres, with the policy that the live settings give. */
@Injectable()
export class ProductCache {
  private readonly cache: CacheAside;
  private readonly reads: Counter<'outcome'>;

  constructor(
    private readonly redis: CacheRedis,
    private readonly store: ProductStore,
    private readonly settings: LiveSettings,
    registry: Registry,
  ) {
    this.cache = new CacheAside(redis, () => productCachePolicy(this.settings.current));
    this.reads = new Counter({
      name: 'catalog_cache_reads_total',
      help: 'Product reads: hit, miss, or bypass when Redis did not answer',
      labelNames: ['outcome'],
      registers: [registry],
    });
  }

  async get(id: number): Promise<Served> {
    if (this.settings.current.productCache === 'off') {
      return { ...(await this.load(id)), from: 'postgres' };
    }
    const { value, version, outcome } = await this.cache.get(productKey(id), () => this.load(id));
    this.reads.inc({ outcome });
    return { value, version, from: outcome === 'hit' ? 'redis' : 'postgres' };
  }

  // Redis first. The other way round, a gateway would refill its near cache from the old entry.
  async invalidate(id: number, version: number): Promise<void> {
    const message: Invalidation = { key: productKey(id), version };
    await this.cache.invalidate(message.key, version);
    await this.redis.spublish(INVALIDATION_CHANNEL, JSON.stringify(message));
  }

  private async load(id: number): Promise<Versioned> {
    const product = await this.store.find(id);
    return product ? { value: JSON.stringify(product), version: product.version } : MISSING;
  }
}

import {
  keyPlace,
  productIdParams,
  productKey,
  type KeyPlace,
  type ProductIdParams,
} from '@doorbuster/contracts';
import { keySlot } from '@doorbuster/redis-patterns';
import { CacheRedis } from '@doorbuster/service-kit';
import { Controller, Get, Param } from '@nestjs/common';
import { Access } from '../admission/access.js';
import { Replies } from '../openapi.js';

@Controller('api')
export class KeyPlaceController {
  constructor(private readonly redis: CacheRedis) {}

  @Get('products/:id/place')
  @Access('public')
  @Replies(200, "Where a product's key belongs in the cache cluster", keyPlace)
  place(@Param({ schema: productIdParams }) { id }: ProductIdParams): KeyPlace {
    const key = productKey(id);
    return { key, slot: keySlot(key), node: this.redis.addressOf(key) ?? null };
  }
}

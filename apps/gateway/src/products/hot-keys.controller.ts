import { HOT_KEYS_PATH, type GatewayHotKeys } from '@doorbuster/contracts';
import { Controller, Get } from '@nestjs/common';
import { ProductReads } from './product-reads.js';

@Controller()
export class HotKeysController {
  constructor(private readonly reads: ProductReads) {}

  @Get(HOT_KEYS_PATH)
  hotKeys(): GatewayHotKeys {
    return this.reads.hotKeys();
  }
}

import {
  catalogRpc,
  HOT_PRODUCT_MAX_AGE_MS,
  INVALIDATION_CHANNEL,
  invalidation,
  productKey,
  type GatewayHotKeys,
} from '@doorbuster/contracts';
import { Channels, HotKeyDetector, HotKeyReader, type Answer } from '@doorbuster/redis-patterns';
import {
  CacheRedis,
  Config,
  LiveSettings,
  Log,
  RpcClient,
  type Deadline,
} from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';

const KEYS_REPORTED = 50;

/** A product by id: from a hot-key remedy if it is hot, otherwise from catalog. */
@Injectable()
export class ProductReads {
  private readonly detector: HotKeyDetector;
  private readonly reader: HotKeyReader;

  constructor(
    private readonly rpc: RpcClient,
    private readonly log: Log,
    redis: CacheRedis,
    settings: LiveSettings,
    config: Config,
  ) {
    this.detector = new HotKeyDetector({ hotPerSecond: () => settings.current.hotKeyRate });
    this.reader = new HotKeyReader({
      redis,
      detector: this.detector,
      isOn: (remedy) => settings.current[remedy] === 'on',
      maxAgeMs: HOT_PRODUCT_MAX_AGE_MS,
    });
    new Channels(config.env.CACHE_URLS).listen(INVALIDATION_CHANNEL, (message) => {
      void this.invalidate(message);
    });
  }

  read(id: number, deadline: Deadline): Answer {
    return this.reader.read(productKey(id), () => this.rpc.call(catalogRpc.get, id, deadline));
  }

  hotKeys(): GatewayHotKeys {
    return this.detector.top(KEYS_REPORTED);
  }

  private async invalidate(message: string): Promise<void> {
    try {
      const { key, version } = invalidation.parse(JSON.parse(message));
      await this.reader.invalidate(key, version);
    } catch (error) {
      this.log.trouble('An invalidation could not be read', error);
    }
  }
}

import { Global, Module, type DynamicModule, type Type } from '@nestjs/common';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { Config } from './config.js';
import { CrashHooksController } from './http/crash-hooks.controller.js';
import { OperationsController } from './http/operations.controller.js';
import { Log } from './log.js';
import { LiveSettings, Membership } from './membership.js';
import { Database } from './postgres/database.js';
import { RpcClient } from './rpc/rpc-client.js';

/** The root module: the service's own module, and what it can inject without asking. */
@Global()
@Module({})
export class KitModule {
  static around(service: Type, config: Config, log: Log): DynamicModule {
    const { POSTGRES_URL, POSTGRES_POOL_SIZE, LAB_TOKEN } = config.env;
    const registry = new Registry();
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
    const providers = [
      { provide: Config, useValue: config },
      { provide: Log, useValue: log },
      { provide: Registry, useValue: registry },
      { provide: Database, useValue: new Database(POSTGRES_URL, { max: POSTGRES_POOL_SIZE }) },
      LiveSettings,
      Membership,
      RpcClient,
    ];
    return {
      module: KitModule,
      imports: [service],
      controllers: [OperationsController, ...(LAB_TOKEN ? [CrashHooksController] : [])],
      providers,
      exports: providers,
    };
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { Global, Module, type DynamicModule, type OnApplicationShutdown } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import type { Client } from 'pg';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { BackgroundJobs } from './background-jobs.js';
import { ServiceConfig } from './config.js';
import { ConfigError, isBug } from './errors.js';
import { OperationsController } from './http/operations.controller.js';
import { ProblemFilter } from './http/problem.filter.js';
import { Log } from './log.js';
import { Database, withConnection } from './postgres/index.js';
import { ServiceRegistry } from './registry/service-registry.js';
import { RpcClientProxy } from './rpc/rpc-client-proxy.js';
import { RpcServer } from './rpc/rpc-server.js';

const RETRY_MS = 200;
const POOLER_REFUSAL = /unsupported startup parameter/;

/** Migrates and seeds the service's schema. It must be idempotent. */
export type PrepareSchema = (client: Client) => Promise<void>;

/** What every service can inject. It needs a global `ServiceConfig` provider. */
@Global()
@Module({})
export class ServiceKitModule implements OnApplicationShutdown {
  constructor(
    private readonly database: Database,
    log: Log,
    app: ApplicationConfig,
  ) {
    // Nest tries the last filter first. As an APP_FILTER, this one would hide the app's own.
    app.addGlobalFilter(new ProblemFilter(log));
  }

  static forRoot(prepareSchema?: PrepareSchema): DynamicModule {
    const providers = [
      {
        provide: Log,
        inject: [ServiceConfig],
        useFactory: ({ service, env }: ServiceConfig) => new Log(service, env.LOG_LEVEL),
      },
      {
        provide: Database,
        inject: [ServiceConfig, Log, ServiceRegistry],
        useFactory: async ({ env }: ServiceConfig, log: Log, services: ServiceRegistry) => {
          await untilPostgresAnswers(log, () =>
            withConnection(env.POSTGRES_URL, async (client) => {
              const { rowCount } = await client.query(
                `SELECT WHERE to_regclass('platform.replicas') IS NULL`,
              );
              if (rowCount) throw new Error('The platform schema is not there yet');
              await prepareSchema?.(client);
              // So that no request and no background job runs with the default settings by mistake.
              await services.refresh();
            }),
          );
          return new Database(env.POSTGRES_URL, { max: env.POSTGRES_POOL_SIZE });
        },
      },
      { provide: Registry, useFactory: createMetricsRegistry },
      BackgroundJobs,
      ServiceRegistry,
      RpcClientProxy,
      RpcServer,
    ];
    const controllers = [OperationsController];
    return { module: ServiceKitModule, controllers, providers, exports: providers };
  }

  onApplicationShutdown(): Promise<void> {
    return this.database.end();
  }
}

function createMetricsRegistry(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  return register;
}

export async function untilPostgresAnswers(log: Log, step: () => Promise<void>): Promise<void> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (isBug(error)) throw error;
      if (POOLER_REFUSAL.test(String(error))) throw poolerError(error);
      log.warn('Waiting for Postgres', error);
      await sleep(RETRY_MS);
    }
  }
}

function poolerError(cause: unknown): ConfigError {
  return new ConfigError(
    `POSTGRES_URL leads to a connection pooler such as PgBouncer (${String(cause)}). ` +
      'A service sets timeouts on its sessions and has its own pool, so connect it to Postgres directly',
    { cause },
  );
}

import { ClusterAdmin } from '@doorbuster/cluster-ops';
import type { Rig } from '@doorbuster/lab-runner';
import {
  CatalogClient,
  CheckoutClient,
  Config,
  DropsClient,
  Platform,
  readEnvironment,
  variables,
} from '@doorbuster/platform';
import { connectCluster, type ClusterClient } from '@doorbuster/redis-patterns';
import { Database } from '@doorbuster/service-kit';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { z } from 'zod';

const error = 'must be a JSON array: a program and its arguments';
const command = variables.required
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue(error);
    }
  })
  .pipe(z.array(z.string(error), error).min(1, error));

const environment = z.object({
  CONTROL_CACHE_URLS: variables.redisUrls,
  CONTROL_STATE_URLS: variables.redisUrls,
  AUDIT_POSTGRES_URL: variables.required,
  /** The shop can run without k6. */
  K6_COMMAND: command.optional(),
  REDIS_SERVER_COMMAND: command,
  REDIS_CLI_COMMAND: command,
  LAB_RUNS_FOLDER: variables.required,
});

/** The connections to the shop, and the programs that labs use. */
@Injectable()
export class ControlRig implements Rig, OnApplicationShutdown {
  readonly platform: Platform;
  readonly auditUrl: string;
  readonly cache: ClusterClient;
  readonly state: ClusterClient;
  readonly admins: Rig['admins'];
  readonly commands: Rig['commands'];
  readonly adminToken: string;
  readonly loadKey: string;
  readonly runsFolder: string;
  readonly caps: Rig['caps'] = {};

  constructor(
    readonly database: Database,
    readonly catalog: CatalogClient,
    readonly checkout: CheckoutClient,
    readonly drops: DropsClient,
    { env: common }: Config,
  ) {
    const env = readEnvironment(environment);
    this.platform = new Platform(database, common.ADMIN_TOKEN);
    this.auditUrl = env.AUDIT_POSTGRES_URL;
    this.cache = connectCluster(common.CACHE_URLS);
    this.state = connectCluster(common.STATE_URLS);
    this.admins = {
      cache: new ClusterAdmin(env.CONTROL_CACHE_URLS),
      state: new ClusterAdmin(env.CONTROL_STATE_URLS),
    };
    this.commands = {
      k6: env.K6_COMMAND,
      redisServer: env.REDIS_SERVER_COMMAND,
      redisCli: env.REDIS_CLI_COMMAND,
    };
    this.adminToken = common.ADMIN_TOKEN;
    this.loadKey = common.LOAD_KEY;
    this.runsFolder = env.LAB_RUNS_FOLDER;
  }

  /** This runs after `onModuleDestroy`, where a running lab needs the connections to clean up. */
  onApplicationShutdown(): void {
    for (const redis of [this.cache, this.state]) redis.disconnect();
    for (const admin of Object.values(this.admins)) admin.close();
  }
}

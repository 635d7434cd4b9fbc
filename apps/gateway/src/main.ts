import { serviceOptions } from '@doorbuster/contracts';
import { readEnvironment, servePage, startService, traceRequests } from '@doorbuster/service-kit';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { z } from 'zod';
import { acceptFirst } from './admission/accept-first.js';
import { Admission } from './admission/admission.js';
import { GatewayModule } from './gateway.module.js';
import { serveOpenApi } from './openapi.js';
import { ExpressLane } from './products/express-lane.js';
import { RequestMetrics } from './request-metrics.js';

const { TRUSTED_PROXIES } = readEnvironment(
  z.object({ TRUSTED_PROXIES: serviceOptions.TRUSTED_PROXIES }),
);

await startService({
  name: 'gateway',
  module: GatewayModule,
  isPublic: true,
  fastify: { trustProxy: TRUSTED_PROXIES ?? false },
  configure: (app) => {
    guardApiRoutes(app);
    app.get(ExpressLane).open(app.getHttpServer());
    traceRequests(app);
    acceptFirst(app.getHttpServer());
    serveOpenApi(app);
    servePage(app, new URL('../../storefront/dist', import.meta.url));
  },
});

function guardApiRoutes(app: NestFastifyApplication): void {
  const fastify = app.getHttpAdapter().getInstance();
  fastify.decorateRequest('admitted', null);
  fastify.addHook('onRoute', (route) => {
    if (!route.url.startsWith('/api/')) return;
    const name = `${String(route.method)} ${route.url}`;
    const access = route.config?.access;
    if (!access) throw new Error(`${name} does not say who may call it: give it @Access`);
    app.get(Admission).protect(route, access);
    route.onResponse = app.get(RequestMetrics).hookFor(name);
  });
}

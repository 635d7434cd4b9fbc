/**
 * A second port for a service whose PORT is open to the public. It leads to the same app, and it is
 * the only way to `/metrics` and `/internal/*`: on the public port those are not found.
 */
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { onRequestHookHandler } from 'fastify';

const OPERATOR_ROUTE = /^\/(metrics$|internal\/)/;

export class PrivatePort {
  private readonly server: Server;

  /** Create it before the app has its routes. */
  constructor(app: NestFastifyApplication) {
    const privateSockets = new WeakSet<Socket>();
    // These are the options with which Node's HTTP server accepts its own connections.
    this.server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      privateSockets.add(socket);
      app.getHttpServer().emit('connection', socket);
    });

    const hideFromPublic: onRequestHookHandler = ({ socket }, reply, done) =>
      privateSockets.has(socket) ? done() : reply.callNotFound();
    // By path rather than with a guard, so that a new operator route cannot be left public.
    const fastify = app.getHttpAdapter().getInstance();
    fastify.addHook('onRoute', (route) => {
      if (!OPERATOR_ROUTE.test(route.url)) return;
      route.onRequest = [hideFromPublic, route.onRequest ?? []].flat();
    });
  }

  /** Returns the port, which the system chooses if `port` is 0. */
  async listen(options: { host: string; port: number; backlog: number }): Promise<number> {
    await once(this.server.listen(options), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  /** Waits for the open connections, which the app closes when it stops. */
  async close(): Promise<void> {
    await once(this.server.close(), 'close');
  }
}

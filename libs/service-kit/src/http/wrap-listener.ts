import type { RequestListener, Server } from 'node:http';

/** Puts a listener in front of the one that serves now. So the last to wrap sees a request first. */
export function wrapListener(
  server: Server,
  wrap: (serve: RequestListener) => RequestListener,
): void {
  const [serve] = server.listeners('request') as [RequestListener];
  server.off('request', serve).on('request', wrap(serve));
}

/** Where a trace begins: a request to the API. */
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { context, propagation, ROOT_CONTEXT, SpanKind, trace } from '@opentelemetry/api';
import { wrapListener } from '../http/wrap-listener.js';
import { markFailed } from './spans.js';
import { tracer } from './tracer.js';

/**
 * Wraps the listener of Node's own server rather than Fastify, so that it also sees the requests
 * that never reach Fastify. Call it after whatever routes them elsewhere.
 */
export function traceRequests(app: NestFastifyApplication): void {
  if (!tracer) return;
  wrapListener(app.getHttpServer(), (serve) => (request, response) => {
    const { method = '', url, headers } = request;
    if (!url?.startsWith('/api/')) return serve(request, response);

    const parent = propagation.extract(ROOT_CONTEXT, { traceparent: headers.traceparent });
    const attributes = { 'http.request.method': method };
    const span = tracer!.startSpan(method, { kind: SpanKind.SERVER, attributes }, parent);
    response.once('close', () => {
      const status = response.statusCode;
      if (response.headersSent) span.setAttribute('http.response.status_code', status);
      if (status >= 500) markFailed(span, String(status));
      span.end();
    });
    context.with(trace.setSpan(ROOT_CONTEXT, span), serve, undefined, request, response);
  });

  const fastify = app.getHttpAdapter().getInstance();
  fastify.addHook('onRequest', ({ method, routeOptions }, _reply, done) => {
    if (routeOptions.url) nameRequestSpan(method, routeOptions.url);
    done();
  });
}

/** `route` is the pattern. The path and the query hold what people typed, and stay out of spans. */
export function nameRequestSpan(method: string, route: string): void {
  if (!tracer) return;
  trace.getActiveSpan()?.updateName(`${method} ${route}`).setAttribute('http.route', route);
}

import { maxHeaderSize } from 'node:http';
import { describeIssues, MAX_BODY_BYTES, refuse, type Issue } from '@doorbuster/contracts';
import { StandardSchemaValidationPipe, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyServerOptions } from 'fastify';
import { RefusedError } from '../errors.js';
import type { Log } from '../log.js';
import { parseJsonBody } from './json-body.js';
import { ProblemFilter } from './problem.filter.js';
import { refuseConnection, TIMEOUTS } from './refuse-connection.js';

/** Nest on Fastify, taking JSON alone, checking zod schemas, and failing with problems. */
export async function createApp(
  root: DynamicModule,
  log: Log,
  options: FastifyServerOptions = {},
): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(log);
  const adapter = new FastifyAdapter({
    bodyLimit: MAX_BODY_BYTES,
    // Fastify sets the server's requestTimeout again, from its own option.
    http: TIMEOUTS,
    requestTimeout: TIMEOUTS.requestTimeout,
    // A request that arrives during a shutdown is served, and its connection then closed.
    return503OnClosing: false,
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) =>
      problems.reply(error, reply),
    clientErrorHandler: refuseConnection,
    // Past this a route does not match, and a long id would get 404 instead of what is wrong with it.
    routerOptions: { maxParamLength: maxHeaderSize },
    skipMiddie: true,
    // Or Fastify loads its JSON Schema compilers, which take a twentieth of a service's start.
    schemaController: { compilersFactory: { buildValidator: useZod, buildSerializer: useZod } },
    ...options,
  } as ConstructorParameters<typeof FastifyAdapter>[0]);
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: log.forNest(),
    abortOnError: false,
    bodyParser: false,
  });

  // A form on another site can post text or form fields without asking, but not JSON.
  const fastify = adapter.getInstance<FastifyInstance>();
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('application/json', { parseAs: 'buffer' }, parseJsonBody);

  app.useGlobalFilters(problems);
  app.useGlobalPipes(
    new StandardSchemaValidationPipe({
      exceptionFactory: (issues) =>
        new RefusedError(refuse('invalid-request', describeIssues(issues.map(nameTheBody)))),
    }),
  );
  return app;
}

function useZod(): never {
  throw new Error('A route takes a zod schema in its parameters, not a JSON Schema');
}

/** A path or a query is always an object, so only a body can be of the wrong type as a whole. */
function nameTheBody(issue: Issue & { code?: string }): Issue {
  return issue.code === 'invalid_type' && !issue.path?.length
    ? { ...issue, path: ['body'] }
    : issue;
}

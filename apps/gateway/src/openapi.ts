import { problem, SESSION_COOKIE } from '@doorbuster/contracts';
import { applyDecorators, HttpCode } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ApiOperation, ApiResponse, DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';

/** Says what a route does and what it replies. Its parameters' schemas tell the rest. */
export function Replies(status: number, summary: string, schema?: z.ZodType): MethodDecorator {
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, description: summary, standardSchema: schema }),
    ApiResponse({
      status: 'default',
      description: 'An RFC 9457 problem',
      content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
    }),
  );
}

/** Serves /api/openapi.json. The document is built when it is first asked for. */
export function serveOpenApi(app: NestFastifyApplication): void {
  let document: string | undefined;
  const route = { config: { access: { level: 'public' } } } as const;
  app
    .getHttpAdapter()
    .getInstance()
    .get('/api/openapi.json', route, (_request, reply) => {
      reply.type('application/json').send((document ??= JSON.stringify(describe(app))));
    });
}

function describe(app: NestFastifyApplication): object {
  const about = new DocumentBuilder()
    .setTitle('Doorbuster')
    .setDescription('Money is in whole cents. Every error is an RFC 9457 problem with a `code`.')
    .setVersion('1')
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'opaque' })
    .addCookieAuth(SESSION_COOKIE)
    .build();
  const { paths, components, ...rest } = SwaggerModule.createDocument(app, about);
  const Problem = z.toJSONSchema(problem, { target: 'openapi-3.0' });
  return {
    ...rest,
    paths: Object.fromEntries(Object.entries(paths).filter(([path]) => path.startsWith('/api/'))),
    components: { ...components, schemas: { ...components?.schemas, Problem } },
  };
}

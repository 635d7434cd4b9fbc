import { applyDecorators } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiSecurity } from '@nestjs/swagger';

/**
 * - `public`: anyone, and no session is looked up.
 * - `optional`: anyone, with their session if they have one.
 * - `shopper`: a session.
 * - `admin`: the admin token, or the session of an account with that role.
 */
export type AccessLevel = 'public' | 'optional' | 'shopper' | 'admin';

export interface AccessRule {
  level: AccessLevel;
  /** The call that is the route's costly part. With too many of them under way, it is shed. */
  waitsFor?: { pattern: string };
}

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: AccessRule;
  }
}

/** Every route under /api must say who may call it, or the gateway does not start. */
export function Access(level: AccessLevel, more: Omit<AccessRule, 'level'> = {}): MethodDecorator {
  const security = level === 'public' ? [] : [ApiSecurity('bearer'), ApiSecurity('cookie')];
  if (level === 'optional') security.push(ApiSecurity({}));
  return applyDecorators(RouteConfig({ access: { level, ...more } }), ...security);
}

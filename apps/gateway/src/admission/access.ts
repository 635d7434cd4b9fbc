import { applyDecorators, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiSecurity } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';

/**
 * - `public`: anyone, and no session is looked up.
 * - `optional`: anyone, with their session if they have one.
 * - `shopper`: a session.
 * - `admin`: the admin token, or the session of an account with that role.
 */
export type AccessLevel = 'public' | 'optional' | 'shopper' | 'admin';

export interface AccessRule {
  level: AccessLevel;
  /**
   * What the request weighs in load shedding, in quarters or whole numbers. The usual one weighs 1.
   * It is asked before and after the body is read, and nothing has been validated yet.
   */
  cost?: (request: FastifyRequest) => number;
  /** The same, from a provider. */
  costFrom?: Type<{ costOf(request: FastifyRequest): number }>;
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

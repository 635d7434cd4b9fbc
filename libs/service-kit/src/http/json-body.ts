import { isUtf8 } from 'node:buffer';
import { refuse } from '@doorbuster/contracts';
import { RefusedError } from '../errors.js';

/** It drops a byte-order mark. */
const utf8 = new TextDecoder();

/**
 * Fastify's own parser turns bytes that are not UTF-8 into U+FFFD, and does not say where JSON goes
 * wrong. A `__proto__` member is harmless here: handlers get only what their schema copies.
 */
export function parseJsonBody(
  _request: unknown,
  body: Buffer,
  done: (error: Error | null, json?: unknown) => void,
): void {
  const fail = (detail: string): void => done(new RefusedError(refuse('invalid-request', detail)));
  if (!isUtf8(body)) return fail('The body is not UTF-8 text');
  let json: unknown;
  try {
    if (body.length > 0) json = JSON.parse(utf8.decode(body));
  } catch (error) {
    return fail(`The body is not valid JSON: ${(error as Error).message}`);
  }
  done(null, json);
}

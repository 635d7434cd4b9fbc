/** Every reason for which the shop refuses a request. Over HTTP each is an RFC 9457 problem. */
import { z } from 'zod';

export const problemStatus = {
  'invalid-request': 400,
  'signed-out': 401,
  'wrong-credentials': 401,
  forbidden: 403,
  'not-found': 404,
  'too-slow': 408,
  'email-taken': 409,
  'sold-out': 409,
  'price-changed': 409,
  'cart-changed': 409,
  'checkout-in-progress': 409,
  'not-open': 409,
  'not-admitted': 409,
  'limit-reached': 409,
  conflict: 409,
  'precondition-failed': 412,
  'too-large': 413,
  'unsupported-media-type': 415,
  'range-not-satisfiable': 416,
  'idempotency-key-reused': 422,
  'rate-limited': 429,
  'internal-error': 500,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof problemStatus;

export const problem = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(problemStatus) as ProblemCode[]),
  detail: z.string(),
});
export type Problem = z.infer<typeof problem>;

/** An expected "no". Services return it; only faults are thrown. */
export interface Refusal<Code extends ProblemCode = ProblemCode> {
  refused: Code;
  status: number;
  detail: string;
  /** More members for the problem, such as the current prices. */
  extra?: Record<string, unknown>;
  retryAfterMs?: number;
}

export function refuse<Code extends ProblemCode>(
  refused: Code,
  detail: string,
  more?: Pick<Refusal, 'extra' | 'retryAfterMs'>,
): Refusal<Code> {
  return { refused, status: problemStatus[refused], detail, ...more };
}

export function isRefusal(result: unknown): result is Refusal {
  return typeof result === 'object' && result !== null && 'refused' in result;
}

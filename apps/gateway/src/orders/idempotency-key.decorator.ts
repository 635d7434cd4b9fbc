import { idempotencyKey } from '@doorbuster/contracts';
import { describeIssues } from '@doorbuster/formatting';
import { BadRequestException, createParamDecorator } from '@nestjs/common';
import { requestOf } from '../request.js';

/** The IETF draft writes the key in quotes, and most clients do not. Both mean the same key. */
const QUOTED = /^"([^"]*)"$/;

/** Pipes do not run on `@Headers()`, so this validates the header itself. */
export const IdempotencyKey = createParamDecorator((_, context) => {
  const header = String(requestOf(context).headers['idempotency-key'] ?? '');
  const { data, error } = idempotencyKey.safeParse(header.replace(QUOTED, '$1'));
  if (!error) return data;
  throw new BadRequestException(`The Idempotency-Key header ${describeIssues(error.issues)}`);
});

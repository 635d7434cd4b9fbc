/** A drop: a product that goes on sale at a set time, with a limit per account and a waiting room. */
import { z } from 'zod';
import { MAX_QUANTITY } from './checkout.js';
import { MAX_PRODUCT_ID, productId, typedNumber, wholeNumber } from './fields.js';
import type { Refusal } from './problems.js';
import { rpc } from './rpc.js';

export const MAX_DROPS = 100;
const DEFAULT_ADMIT_PER_SECOND = 100;

const NEEDS_ZONE = 'must be an ISO time with a zone, such as 2027-03-01T10:00:00+01:00';

/** Also takes lower case, a space in place of the T, and a time without seconds. */
const timeWithZone = z
  .string(NEEDS_ZONE)
  .trim()
  .toUpperCase()
  .overwrite((typed) => typed.replace(/^(\S{10})[T ](\d\d:\d\d)(:\d\d)?/, withSeconds))
  .check(z.iso.datetime({ offset: true, error: NEEDS_ZONE, abort: true }))
  .refine((time) => /^2\d{3}-/.test(time), 'must be in the years 2000 to 2999');

function withSeconds(_all: string, date: string, time: string, seconds = ':00'): string {
  return `${date}T${time}${seconds}`;
}

export const dropRules = z.strictObject({
  opensAt: timeWithZone.describe('An ISO time with a zone. It may be in the past'),
  perAccountLimit: wholeNumber(1, MAX_QUANTITY).describe('Units, over all orders of an account'),
  admitPerSecond: wholeNumber(1, 10_000).default(DEFAULT_ADMIT_PER_SECOND),
});
export type DropRules = z.infer<typeof dropRules>;

const count = z.int().min(0);

/** A drop's rules, and the figures that everyone who waits shares. */
export const drop = z.object({
  id: z.int().describe('A drop that is deleted and set up again gets a new id, and a new line'),
  productId,
  opensAt: z.iso.datetime(),
  perAccountLimit: z.int(),
  admitPerSecond: z.int(),
  state: z.enum(['scheduled', 'open', 'sold-out']),
  available: count,
  waiting: count.describe('Accounts in line'),
  holding: count.describe('Admitted accounts for which stock is kept'),
  admitted: count.describe('All admissions so far. Your position is your ticket minus this'),
  epoch: count.describe('0 if unknown. When it changes, places may be lost: join again'),
  countedAtMs: z.int().optional().describe('When the line was counted. Events leave it out'),
});
export type Drop = z.infer<typeof drop>;

export const dropList = z.object({ items: z.array(drop) });
export type DropList = z.infer<typeof dropList>;

export const dropParams = z.object({ productId: typedNumber(1, MAX_PRODUCT_ID) });
export type DropParams = z.infer<typeof dropParams>;

export const queuePlace = z.object({
  state: z.enum(['waiting', 'admitted', 'expired', 'sold-out']),
  position: z.int().optional().describe('1 is next. It is secret until the opening'),
  ticket: z.int().optional().describe("It stays the same. Subtract the drop's `admitted` from it"),
  retryAfterMs: z.int().optional().describe('When to ask again, if you do not follow the events'),
  expiresInMs: z.int().optional().describe('The time that is left to order'),
});
export type QueuePlace = z.infer<typeof queuePlace>;

const idempotent = { idempotent: true };

export const dropsRpc = {
  /** Every drop, by opening time. Rules and stock are read after the call began. */
  list: rpc('checkout.drops', z.null(), idempotent).returns<Drop[]>(),
  set: rpc('checkout.setDrop', dropRules.extend({ productId }), idempotent).returns<
    Drop | Refusal
  >(),
  /** A product without a drop is no error. */
  remove: rpc('checkout.removeDrop', productId, idempotent).returns<null>(),
};

/** What the gateway keeps in Redis or in its own memory, and for how long. */

// Catalog owns the product keys and the channel. The labs name load clients too.
export {
  dropRoom,
  HOT_PRODUCT_MAX_AGE_MS,
  INVALIDATION_CHANNEL,
  loadClient,
  productKey,
} from '@doorbuster/platform/keys';

/** The TTL of a `browseLimitKey`, which `RateLimitModule` writes. */
export const RATE_LIMIT_WINDOW_SECONDS = 60;

/** Stock changes too often to invalidate. This is half of the one second that the API promises. */
export const STOCK_MAX_AGE_MS = 500;

/** Every home page asks for the rankings, so a crowd shares two reads of each per second. */
export const RANKINGS_MAX_AGE_MS = 500;

/** Any change of a product discards all lists. They get this old only if that message is lost. */
export const LIST_MAX_AGE_MS = 5000;

/** These change all the time, so event streams send them at intervals. */
export const FIGURES_EVERY_MS = 3000;
export const BOARDS_EVERY_MS = 5000;

/** Everyone who waits in a drop learns of a change within about this time. */
export const DROPS_EVERY_MS = 500;

export { CacheAside, type CacheRead, type Load } from './cache-aside/cache-aside.js';
export * from './cache-aside/cache-policy.js';
export { MISSING, type Versioned } from './cache-aside/entry.js';
export * from './cache-aside/single-flight.js';
export type { CacheOptions, CacheOutcome, LoadOptions } from './cache/cache-options.js';
export * from './cache/redis-cache.js';
export { CircuitOpenError } from './client/command-sender.js';
export { failFast } from './client/fail-fast.js';
export * from './client/ping-primaries.js';
export * from './client/redis-client.js';
export * from './cluster/cluster-client.js';
export * from './cluster/cluster-nodes.js';
export * from './cluster/connect-cluster.js';
export * from './cluster/key-slot.js';
export * from './cluster/spread-tags.js';
export * from './counter/batch-sender.js';
export * from './counter/counter-writer.js';
export * from './counter/counters.js';
export * from './counter/visit-counters.js';
export * from './counter/write-batch.js';
export * from './group-by.js';
export * from './hot-key/hot-key-detector.js';
export * from './hot-key/hot-key-reader.js';
export * from './hot-key/hot-key-writer.js';
export * from './hot-key/read-remedies/near-cache.js';
export * from './hot-key/read-remedies/read-remedy.js';
export * from './hot-key/read-remedies/registry.js';
export * from './hot-key/write-remedies/registry.js';
export * from './hot-key/write-remedies/write-remedy.js';
export * from './inbox/inbox-reader.js';
export * from './inbox/inboxes.js';
export * from './leaderboard/leaderboard.js';
export type { Board, ScoredMember } from './leaderboard/sharded-board.js';
export * from './leaderboard/trending-board.js';
export { LockLostError } from './lock/keep-renewed.js';
export * from './lock/locks.js';
export * from './memory/out-of-memory.js';
export * from './pub-sub/channels-with-subscribers.js';
export * from './pub-sub/channels.js';
export * from './pub-sub/wake-up-signal.js';
export * from './rate-limit/fixed-window.js';
export * from './rate-limit/limiter.js';
export * from './rate-limit/rate-limiter.js';
export * from './rate-limit/sliding-window.js';
export * from './replicated-write/replicated-writes.js';
export * from './require-positive.js';
export { sessionIndexKey, type SessionOwner } from './session/session-keys.js';
export * from './session/session-store.js';
export type {
  ConsumerOptions,
  ConsumerSettings,
  MessageDelivery,
} from './stream-queue/consumer-options.js';
export * from './stream-queue/consume-topic.js';
export { DeadLetters, type DeadLetter, type NewDeadLetter } from './stream-queue/dead-letters.js';
export * from './stream-queue/loss-detector.js';
export * from './stream-queue/stream-queue.js';
export {
  MESSAGE_FIELD,
  partitionKeys,
  resolveTopic,
  type LengthLimit,
  type Topic,
} from './stream-queue/topic.js';
export * from './unique-visitors/count-visitors.js';
export * from './versioned-hash/versioned-hash.js';
export { requireValidRoom, retryAfterMs } from './waiting-room/room.js';
export type { AdmissionRules, Member, Place, Room, RoomProgress } from './waiting-room/room.js';
export * from './waiting-room/waiting-rooms.js';

-- Ends a member's turn early. It never makes a turn longer.
-- ARGV[1] member   ARGV[2] the time that is left, in ms
-- @include waiting-room/partition
redis.call('ZADD', turns, 'XX', 'LT', nowMs + ARGV[2], ARGV[1])
redis.call('ZADD', holds, 'XX', 'LT', nowMs + ARGV[2], ARGV[1])

-- Reads the first members in line together with the partition's figures, and forgets old turns.
-- ARGV[1] how many members   ARGV[2] opensAtMs   ARGV[3] keepMs
-- Returns {waiting, holding, admitted, createdAtMs, {member, score, member, score, ...}}.
-- @include waiting-room/partition
local keepMs = tonumber(ARGV[3])
redis.call('ZREMRANGEBYSCORE', holds, '-inf', nowMs)
redis.call('ZREMRANGEBYSCORE', turns, '-inf', nowMs - keepMs)
redis.call('HSETNX', meta, 'createdAt', nowMs)
keep(tonumber(ARGV[2]), keepMs)
return {
  redis.call('ZCARD', line),
  redis.call('ZCARD', holds),
  tonumber(redis.call('HGET', meta, 'admitted')) or 0,
  tonumber(redis.call('HGET', meta, 'createdAt')),
  redis.call('ZRANGEBYSCORE', line, '-inf', '+inf', 'WITHSCORES', 'LIMIT', 0, ARGV[1]),
}

-- Starts the turns of those members that are still in line. A second call does nothing.
-- ARGV[1] turnMs   ARGV[2] keepMs   ARGV[3...] members
-- Returns how many were admitted.
-- @include waiting-room/partition
local endsAt, admitted = nowMs + ARGV[1], 0
for index = 3, #ARGV do
  if redis.call('ZREM', line, ARGV[index]) == 1 then
    redis.call('ZADD', turns, endsAt, ARGV[index])
    redis.call('ZADD', holds, endsAt, ARGV[index])
    admitted = admitted + 1
  end
end
redis.call('HINCRBY', meta, 'admitted', admitted)
keep(nowMs, tonumber(ARGV[2]))
return admitted

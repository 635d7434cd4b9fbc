-- Counts the members that wait up to each bound, and those that have been admitted. An admission
-- moves a member from the first count to the second, so their sum stays the same.
-- ARGV bounds, as ZCOUNT takes them
-- Returns {admitted, one count for each bound}.
-- @include waiting-room/partition
local admitted = tonumber(redis.call('HGET', meta, 'admitted')) or 0
local counts = {}
for index, bound in ipairs(ARGV) do
  counts[index] = redis.call('ZCOUNT', line, '-inf', bound)
end
return { admitted, counts }

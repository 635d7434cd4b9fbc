-- Counts the members that wait before each score, and those that have been admitted. An admission
-- moves a member from the first count to the second, so their sum stays the same.
-- ARGV scores
-- Returns {admitted, one count for each score}.
-- @include waiting-room/partition
local admitted = tonumber(redis.call('HGET', meta, 'admitted')) or 0
local counts = {}
for index, score in ipairs(ARGV) do
  counts[index] = redis.call('ZCOUNT', line, '-inf', '(' .. score)
end
return { admitted, counts }

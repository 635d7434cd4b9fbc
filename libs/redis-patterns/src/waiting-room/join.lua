-- Gives a member a place, unless it is in line or has a turn. So asking again draws no new lot.
-- ARGV[1] member   ARGV[2] its lot, a random number below 2^48   ARGV[3] opensAtMs   ARGV[4] keepMs
-- ARGV[5] the most members of this partition   ARGV[6] maxMemoryShare
-- Returns what placeOf does, or nil if the partition is full.
-- @include waiting-room/partition
-- @include memory/used-share
local member, opensAtMs = ARGV[1], tonumber(ARGV[3])
local place = placeOf(member)
if place and (place[1] == 'line' or tonumber(place[2]) > nowMs) then
  return place
end
if redis.call('ZCARD', line) >= tonumber(ARGV[5]) or usedMemoryShare() > tonumber(ARGV[6]) then
  return nil
end

-- The time in microseconds is above 2^48. So the early members come first, in the order of their lots.
local score = nowMs < opensAtMs and ARGV[2] or time[1] .. string.format('%06d', time[2])
redis.call('ZADD', line, score, member)
keep(opensAtMs, tonumber(ARGV[4]))
return placeOf(member)

-- A token bucket that all processes share. It gives no token before the opening, and saves up at
-- most one token more than half a second gives.
-- KEYS[1] the time up to which tokens have been taken   ARGV[1] perSecond   ARGV[2] opensAtMs
-- Returns the number of members that may be admitted now.
local time = redis.call('TIME')
local nowMs = time[1] * 1000 + time[2] / 1000
local msPerToken, opensAtMs = 1000 / ARGV[1], tonumber(ARGV[2])
if nowMs < opensAtMs then
  return 0
end
local savedMs = 500 + msPerToken
local takenUntil = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, nowMs - savedMs)
local tokens = math.max(0, math.floor((nowMs - takenUntil) / msPerToken))
redis.call('SET', KEYS[1], takenUntil + tokens * msPerToken, 'PX', math.ceil(savedMs))
return tokens

-- What the scripts of one partition share. The keys are described in room-keys.ts.
local line, turns, holds, meta = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local time = redis.call('TIME')
local nowMs = time[1] * 1000 + math.floor(time[2] / 1000)

-- Returns {'line', score, nowMs}, {'turn', its end, nowMs}, or nil for a member that has neither.
local function placeOf(member)
  local score = redis.call('ZSCORE', line, member)
  if score then
    return { 'line', score, nowMs }
  end
  local endsAt = redis.call('ZSCORE', turns, member)
  return endsAt and { 'turn', endsAt, nowMs } or nil
end

-- Makes the keys live until at least `keepMs` after `fromMs`, or after now if that is later. They
-- get a tenth more, so that most calls write nothing.
local function keep(fromMs, keepMs)
  local ttlMs = math.max(fromMs - nowMs, 0) + keepMs
  for _, key in ipairs(KEYS) do
    local leftMs = redis.call('PTTL', key)
    if leftMs ~= -2 and (leftMs < ttlMs or leftMs > ttlMs + 2 * keepMs) then
      redis.call('PEXPIRE', key, ttlMs + math.floor(keepMs / 10))
    end
  end
end

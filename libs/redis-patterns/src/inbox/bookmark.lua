-- A bookmark is an entry without a message: it gives a reader an id to hold. An inbox that has
-- nothing else is stored as a string, which is that id.
local function typeOf(inbox)
  return redis.call('TYPE', inbox).ok
end

local function millisecondOf(id)
  return tonumber(id:match('^%d+')) or 0
end

local function entriesFrom(inbox, id)
  if typeOf(inbox) ~= 'string' then
    return redis.call('XRANGE', inbox, id, '+')
  end
  return { { redis.call('GET', inbox), { 'bookmark', '' } } }
end

-- Replaces the inbox by a bookmark with a later id than any it had, so every reader sees a gap.
local function reset(inbox)
  local entries = entriesFrom(inbox, '-')
  local last = #entries > 0 and millisecondOf(entries[#entries][1]) or 0
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  redis.call('SET', inbox, string.format('%.0f-0', math.max(now, last + 1)), 'KEEPTTL')
end

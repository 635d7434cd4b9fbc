-- The share of this node's maxmemory that is in use, or 0 if it has no limit.
-- A node that never evicts refuses every write when it is full, the vital ones too. So data that
-- the application can do without asks this first, and stops growing earlier (load shedding).
local function usedMemoryShare()
  local info = redis.call('INFO', 'memory')
  local limit = tonumber(info:match('maxmemory:(%d+)')) or 0
  return limit > 0 and info:match('used_memory:(%d+)') / limit or 0
end

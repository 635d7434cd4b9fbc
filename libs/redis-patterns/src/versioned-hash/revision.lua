-- The `revision` field holds `REVISION@PRIMARY` until the document is claimed, then `REVISION`.
-- PRIMARY is the start of the replication id under which the document was created. Redis gets a new
-- replication id at each promotion and restart, which are the only times when it can lose a claim.
local ID_LENGTH = 18

local replicationId
local function thisPrimary()
  replicationId = replicationId or redis.call('INFO', 'replication'):match('master_replid:(%x+)')
  return replicationId:sub(1, 16)
end

-- Returns the revision, and whether the document may have been claimed. Nil if it does not exist.
local function revisionOf(key)
  local stored = redis.call('HGET', key, 'revision')
  if not stored then
    return nil, false
  end
  local revision, primary = stored:match('^([^@]*)@?(.*)$')
  return revision, primary ~= thisPrimary()
end

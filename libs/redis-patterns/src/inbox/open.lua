#!lua flags=allow-oom
-- Opens an inbox. One script, because a process that died before the PEXPIRE would leave an inbox
-- that never expires. list-owner.lua has decided already whether there is memory for it.
-- KEYS[1] inbox   ARGV[1] ttlMs   ARGV[2] capacity   ARGV[3] the id that the reader has, or ''
-- Returns every entry. The last is a bookmark if the inbox is new or no longer has that id.
-- @include inbox/bookmark
local inbox, held = KEYS[1], ARGV[3]
local kind = typeOf(inbox)
if kind == 'none' then
  reset(inbox)
elseif kind == 'string' then
  -- Only so that ids never go back. If every gap made a new bookmark, two readers would keep
  -- causing gaps for each other.
  local bookmark = redis.call('GET', inbox)
  if held ~= bookmark and millisecondOf(held) >= millisecondOf(bookmark) then
    reset(inbox)
  end
elseif held ~= '' and #redis.call('XRANGE', inbox, held, held) == 0 then
  redis.call('XADD', inbox, 'MAXLEN', ARGV[2], '*', 'bookmark', '')
end
redis.call('PEXPIRE', inbox, ARGV[1])
return entriesFrom(inbox, '-')

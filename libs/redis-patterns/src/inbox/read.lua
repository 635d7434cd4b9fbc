#!lua flags=no-writes,allow-oom
-- KEYS[1] inbox   ARGV[1] an entry's id
-- Returns the entries from that id on, as XRANGE does.
-- @include inbox/bookmark
return entriesFrom(KEYS[1], ARGV[1])

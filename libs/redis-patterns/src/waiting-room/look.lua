-- ARGV[1] member
-- Returns what placeOf does.
-- @include waiting-room/partition
return placeOf(ARGV[1])

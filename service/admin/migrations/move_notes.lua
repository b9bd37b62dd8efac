-- Deletes entries from the stream KEYS[1], each named by its id, and adds the note that follows the id to the feed.
for at = 1, #ARGV, 2 do
  if redis.call('XRANGE', KEYS[1], ARGV[at], ARGV[at])[1] then
    write('XDEL', KEYS[1], ARGV[at])
    if ARGV[at + 1] ~= '' then write('XADD', KEYS[2], '*', 'note', ARGV[at + 1], 'old', ARGV[at]) end
  end
end

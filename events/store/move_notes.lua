-- Deletes entries from the stream KEYS[1], each named by its id, and adds the note that follows the id to the feed.
for at = 1, #ARGV, 2 do
  if redis.call('XDEL', KEYS[1], ARGV[at]) == 1 and ARGV[at + 1] ~= '' then
    redis.call('XADD', KEYS[2], '*', 'note', ARGV[at + 1])
  end
end

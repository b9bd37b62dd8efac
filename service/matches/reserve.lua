-- Adds a member to a sorted set that has room. Returns the set's new size, or 0 if it was full.
local member, score, most, life = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local size = redis.call('ZCARD', KEYS[1])
if size >= most then
  return 0
end
write('ZADD', KEYS[1], score, member)
write('PEXPIRE', KEYS[1], life)
return size + 1

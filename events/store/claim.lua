-- Takes matches that are due, and makes them due again when the lease ends, in case their job is lost.
local now, lease_end, most = ARGV[1], ARGV[2], ARGV[3]
local matches = redis.call('ZRANGE', KEYS[1], '-inf', now, 'BYSCORE', 'LIMIT', 0, most)
for _, match in ipairs(matches) do
  write('ZADD', KEYS[1], lease_end, match)
end
return matches

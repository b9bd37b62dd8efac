-- Takes matches whose places lie in the ranges from ARGV[3] on, at most ARGV[2] of each, and makes them due again when
-- the lease ends, in case their job is lost.
local lease_end, most = ARGV[1], ARGV[2]
local claimed = {}
for at = 3, #ARGV, 2 do
  for _, match in ipairs(redis.call('ZRANGE', KEYS[1], ARGV[at], ARGV[at + 1], 'BYSCORE', 'LIMIT', 0, most)) do
    write('ZADD', KEYS[1], lease_end, match)
    claimed[#claimed + 1] = match
  end
end
return claimed

-- Takes a player's first delivery that is due, and makes it due again when the lease ends, in case its sender dies.
-- Then files the player under the time of their next delivery.
local players, queue = KEYS[1], KEYS[2]
local player, now, lease_end = ARGV[1], ARGV[2], ARGV[3]

local taken = redis.call('ZRANGE', queue, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1)[1]
if taken then
  redis.call('ZADD', queue, lease_end, taken)
end
local first = redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')
if first[1] then
  redis.call('ZADD', players, first[2], player)
else
  redis.call('ZREM', players, player)
end
return taken or false

-- Takes a player's first delivery that is due, and makes it due again when the lease ends, in case its sender dies.
-- Then files the player under the time of their next delivery.
local players, queue = KEYS[1], KEYS[2]
local player, now, lease_end = ARGV[1], ARGV[2], ARGV[3]

local first, first_due, _, second_due = (unpack or table.unpack)(redis.call('ZRANGE', queue, 0, 1, 'WITHSCORES'))
if not first then
  write('ZREM', players, player)
  return false
end
if tonumber(first_due) > tonumber(now) then
  write('ZADD', players, first_due, player)
  return false
end
write('ZADD', queue, lease_end, first)
write('ZADD', players, second_due and tonumber(second_due) < tonumber(lease_end) and second_due or lease_end, player)
return first

-- Gives seekers their match, unless one of them has changed or lapsed since they were read.
local seeks, seen, pairings = KEYS[1], KEYS[2], KEYS[3]
local pairing, lapsed_at = ARGV[1], tonumber(ARGV[2])
for at = 3, #ARGV, 3 do
  local player, row = ARGV[at], ARGV[at + 1]
  if redis.call('HGET', seeks, player) ~= row or tonumber(redis.call('ZSCORE', seen, player) or '0') <= lapsed_at then
    return 0
  end
end
for at = 3, #ARGV, 3 do
  write('HSET', seeks, ARGV[at], ARGV[at + 2])
end
write('ZADD', pairings, 0, pairing)
return 1

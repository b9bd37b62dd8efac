-- Appends a command's events if the log's head is the expected one. Returns 1, or 0 if another writer was first.
-- A script does not roll back, so everything that can fail comes before the first write.
local heads, log, clock_due, bots_due, stuck = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local match, expected, new_head = ARGV[1], ARGV[2], ARGV[3]
local clock_at, bots_at, seq, count = ARGV[4], ARGV[5], tonumber(ARGV[6]), tonumber(ARGV[7])

if (redis.call('HGET', heads, match) or '') ~= expected or redis.call('XLEN', log) ~= seq then
  return 0
end

local at = 8
for offset = 1, count do
  redis.call('XADD', log, string.format('%d-0', seq + offset), 'event', ARGV[at], 'seal', ARGV[at + 1])
  at = at + 2
end
redis.call('HSET', heads, match, new_head)
redis.call('HDEL', stuck, match)

local function schedule(key, time)
  if time == '' then redis.call('ZREM', key, match) else redis.call('ZADD', key, time, match) end
end
schedule(clock_due, clock_at)
schedule(bots_due, bots_at)

for feed = 6, #KEYS do
  redis.call('XADD', KEYS[feed], '*', 'entry', ARGV[at])
  at = at + 1
end
for channel = at, #ARGV, 2 do
  redis.call('PUBLISH', ARGV[channel], ARGV[channel + 1])
end
return 1

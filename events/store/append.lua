-- Appends a command's events if the stream's head is the expected one. Returns 1, or 0 if another writer was first.
-- A script does not roll back, so everything that can fail comes before the first write.
local heads, log, clock_due, bots_due, stuck, feed = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
local stream, expected, new_head, note = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local clock_at, bots_at = ARGV[5], ARGV[6]
local seq, length, count = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])

if (redis.call('HGET', heads, stream) or '') ~= expected or redis.call('XLEN', log) ~= length then
  return 0
end

local at = 10
for offset = 1, count do
  redis.call('XADD', log, string.format('%d-0', seq + offset), 'event', ARGV[at], 'seal', ARGV[at + 1])
  at = at + 2
end
redis.call('HSET', heads, stream, new_head)
redis.call('HDEL', stuck, stream)
redis.call('XADD', feed, '*', 'note', note)

local function schedule(key, time)
  if time == '' then redis.call('ZREM', key, stream) else redis.call('ZADD', key, time, stream) end
end
schedule(clock_due, clock_at)
schedule(bots_due, bots_at)

for channel = at, #ARGV, 2 do
  redis.call('PUBLISH', ARGV[channel], ARGV[channel + 1])
end
return 1

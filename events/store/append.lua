-- Appends a command's events if the stream's head is the expected one. Returns 1, or 0 if another writer was first.
-- It writes only through `write`, since `/readyz` rehearses it: see events/redis/all_or_nothing.lua.
local heads, log, clock_due, bots_due, stuck, feed = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
local stream, expected, new_head, note = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local clock_at, bots_at = ARGV[5], ARGV[6]
local seq, length, count = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])
local hold = ARGV[10]

if (redis.call('HGET', heads, stream) or '') ~= expected or redis.call('XLEN', log) ~= length then
  return 0
end

local at = 11
for offset = 1, count do
  write('XADD', log, string.format('%d-0', seq + offset), 'event', ARGV[at], 'seal', ARGV[at + 1])
  at = at + 2
end
write('HSET', heads, stream, new_head)
write('XADD', feed, '*', 'note', note)

local function schedule(key, time)
  if time == '' then write('ZREM', key, stream) else write('ZADD', key, time, stream) end
end
if clock_at ~= 'kept' then
  if hold == '' then write('HDEL', stuck, stream) else write('HSET', stuck, stream, hold) end
  schedule(clock_due, clock_at)
  schedule(bots_due, bots_at)
end

for channel = at, #ARGV, 2 do
  write('PUBLISH', ARGV[channel], ARGV[channel + 1])
end
return 1

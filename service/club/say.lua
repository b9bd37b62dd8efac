-- Adds a message if it gets the number that is expected. Returns 1, or 0 if another was first.
-- The keys after the fourth are the other speakers' lists of matches, which must last as long as the talk.
local changes, messages, speakers, spoken_in = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local number, message, player, match, seconds = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4], ARGV[5]
if redis.call('LLEN', messages) + 1 ~= number then
  return 0
end
write('RPUSH', messages, message)
write('SADD', speakers, player)
write('SADD', spoken_in, match)
for at = 2, #KEYS do
  write('EXPIRE', KEYS[at], seconds)
end
write('XADD', changes, (unpack or table.unpack)(ARGV, 8))
write('PUBLISH', ARGV[6], ARGV[7])
return 1

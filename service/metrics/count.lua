-- Adds one process's batch of counts to the totals, once however often it is sent.
local totals, last_batch, batch = KEYS[1], KEYS[2], ARGV[1]
if redis.call('GET', last_batch) == batch then
  return 0
end
write('SET', last_batch, batch, 'EX', 3600)
for at = 2, #ARGV, 2 do
  write('HINCRBY', totals, ARGV[at], ARGV[at + 1])
end
return 1

-- A log's head, then the id, event and seal of at most ARGV[3] entries from ARGV[2] on, as of one moment.
local reply = { redis.call('HGET', KEYS[1], ARGV[1]) or '' }
for _, entry in ipairs(redis.call('XRANGE', KEYS[2], ARGV[2], '+', 'COUNT', ARGV[3])) do
  reply[#reply + 1] = entry[1]
  reply[#reply + 1] = entry[2][2] or ''
  reply[#reply + 1] = entry[2][4] or ''
end
return reply

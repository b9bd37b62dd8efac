-- Rows of the hash KEYS[1], in the order of the index KEYS[2] from ARGV[1] to ARGV[2]: at most ARGV[3], and about ARGV[4] bytes.
-- Gives who may read them, whether there are more, and then each key and value.
local reply, bytes = { redis.call('HGET', KEYS[1], '') or '', 0 }, 0
for at, key in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], ARGV[1], ARGV[2], 'LIMIT', 0, tonumber(ARGV[3]) + 1)) do
  if at > tonumber(ARGV[3]) or bytes >= tonumber(ARGV[4]) then
    reply[2] = 1
    break
  end
  local value = redis.call('HGET', KEYS[1], key) or 'null'
  bytes = bytes + #value
  reply[#reply + 1] = key
  reply[#reply + 1] = value
end
return reply

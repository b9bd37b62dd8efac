-- Runs commands if field ARGV[1] of the hash KEYS[1] is ARGV[2] ('' for none). Each command is its length, then its words.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then
  return 0
end
local unpack = unpack or table.unpack
local at = 3
while at <= #ARGV do
  local length = tonumber(ARGV[at])
  write(unpack(ARGV, at + 1, at + length))
  at = at + length + 1
end
return 1

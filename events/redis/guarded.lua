-- Runs commands if field ARGV[1] of the hash KEYS[1] is ARGV[2] ('' for none). Each command is its length, then its words.
-- Before the writes, `EXPECT KEY FIELD VALUE` adds another such condition.
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then
  return 0
end
local unpack = unpack or table.unpack
local at = 3
while at <= #ARGV do
  local length = tonumber(ARGV[at])
  if ARGV[at + 1] ~= 'EXPECT' then
    write(unpack(ARGV, at + 1, at + length))
  elseif (redis.call('HGET', ARGV[at + 2], ARGV[at + 3]) or '') ~= ARGV[at + 4] then
    return 0
  end
  at = at + length + 1
end
return 1

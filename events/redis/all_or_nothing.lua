-- Every script runs inside this one. Redis does not roll a script back, so a script only plans its writes, with
-- `write(COMMAND, KEY, ...)`. They are made once it has returned, and none of them can be refused.
-- A rehearsal stops short of that.
local is_rehearsal = IS_REHEARSAL
local planned = {}
local function write(...)
  planned[#planned + 1] = { ... }
end

local reply = (function()
THE_SCRIPT
end)()

local unpack = unpack or table.unpack
local needs = {
  HSET = 'hash', HSETNX = 'hash', HDEL = 'hash', HINCRBY = 'hash', XADD = 'stream', XDEL = 'stream', XTRIM = 'stream',
  ZADD = 'zset', ZREM = 'zset', ZINCRBY = 'zset', ZREMRANGEBYRANK = 'zset', ZREMRANGEBYSCORE = 'zset',
  SADD = 'set', SREM = 'set', LPUSH = 'list', RPUSH = 'list', LTRIM = 'list', INCR = 'string',
}
local types = {}
local function type_of(key)
  types[key] = types[key] or redis.call('TYPE', key).ok
  return types[key]
end

for _, command in ipairs(planned) do
  local name, key = command[1], command[2]
  if redis.acl_check_cmd and not redis.acl_check_cmd(unpack(command)) then
    return redis.error_reply('NOPERM This user may not run ' .. name .. ' on ' .. key)
  end
  if needs[name] then
    if type_of(key) ~= 'none' and type_of(key) ~= needs[name] then
      return redis.error_reply('WRONGTYPE ' .. key .. ' is not a ' .. needs[name])
    end
    types[key] = needs[name]
  elseif name == 'RENAME' then
    if type_of(key) == 'none' then
      return redis.error_reply('ERR ' .. key .. ' is gone, and cannot be renamed')
    end
    types[command[3]], types[key] = types[key], 'none'
  elseif name == 'DEL' or name == 'UNLINK' then
    for at = 2, #command do types[command[at]] = 'none' end
  elseif name == 'SET' then
    types[key] = 'string'
  end
end

if is_rehearsal then
  -- There is no such key, so this changes nothing. A server that is full, read-only or cannot save refuses it.
  redis.call('SET', KEYS[1] .. ':never', '', 'XX')
else
  for _, command in ipairs(planned) do redis.call(unpack(command)) end
end
return reply

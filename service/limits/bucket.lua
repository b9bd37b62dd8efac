-- A token bucket, kept as the time at which it will be full again. Returns 0, or the milliseconds to wait.
local now, cost, slack = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local debt = math.max(0, tonumber(redis.call('GET', KEYS[1]) or '0') - now)
if debt > slack + cost + 10000 then -- No use could have run this up: the clock has been set back.
  debt = 0
end
if debt > slack then
  return debt - slack
end
redis.call('SET', KEYS[1], string.format('%d', now + debt + cost), 'PX', string.format('%d', debt + cost))
return 0

#pragma once

// The Lua that Redis runs for `RedisKeyCommands`. In each script, ARGV starts with the shop's prefix and the
// unowned one.
namespace chargeonce::redis_scripts {

// Version 0.1.0 kept a key as a hash. `valueOf` gives any key's value, and whether it was one of those.
constexpr auto prelude = R"(
local own, unowned = ARGV[1], ARGV[2]
local function valueOf(name)
  local value = redis.pcall('GET', name)
  if type(value) ~= 'table' then return value, false end
  local old = redis.pcall('HMGET', name, 'token', 'state', 'entry', 'expires_at', 'fingerprint',
                          'credentials_hash', 'finished_at', 'status', 'note', 'headers', 'body')
  for field = 1, 11 do old[field] = old[field] or '' end
  old[3] = old[3]:sub(1, 32)
  return table.concat(old, '\n', 1, 8) .. '\n' .. #old[9] .. '\n' .. #old[10] .. '\n' ..
         table.concat(old, '', 9, 11), true
end
-- Nothing says whose an unowned key is, so a shop that is done with one hides it only from itself.
local function unownedValueOf(id)
  local value = valueOf(unowned .. 'key:' .. id)
  return value and redis.call('EXISTS', own .. 'hidden:' .. id) == 0 and value
end
-- The state, place, expiry and fingerprint.
local function linesOf(value) return value:match('^[^\n]*\n(%a+)\n(%d+)\n(%d+)\n([^\n]*)\n') end
local function unindex(prefix, state, entry)
  redis.call('ZREM', prefix .. 'claims', entry)
  redis.call('ZREM', prefix .. state, entry)
end
)";

constexpr auto find = R"(
local values = {}
for item, name in ipairs(KEYS) do values[item] = valueOf(name) or unownedValueOf(name:sub(#(own .. 'key:') + 1)) end
return values
)";

// KEYS has a key for each change, and ARGV its other six members.
// The indexes are written once for all, which halves a change's cost.
// A full server refuses a script only at its first write, so for a claim or a finish that write needs memory.
constexpr auto change = R"(
local claimed, finished, entered = {}, {}, {pending = {}, completed = {}, failed = {}}
local function add(list, score, entry) list[#list + 1] = score; list[#list + 1] = entry end
local function heldWith(name, head)
  local held, isOld = valueOf(name)
  if isOld then redis.call('SET', name, held, 'KEEPTTL') end
  return held and head ~= '' and held:sub(1, #head) == head and held
end
local function forget(id, head)
  local held = heldWith(own .. 'key:' .. id, head)
  if not held then return false end
  local state, place = linesOf(held)
  redis.call('DEL', own .. 'key:' .. id)
  unindex(own, state, place .. id)
  return true
end
-- Makes `name` last as long as an unowned key, which is for good if that is pending.
local function outlive(name, id, state)
  local source = unowned .. 'key:' .. id
  if state == 'pending' then redis.call('PERSIST', source) end
  local life = redis.call('PTTL', source)
  if life >= 0 then redis.call('PEXPIRE', name, string.format('%d', life + 1)) end
end
local function hide(id, head)
  local held = unownedValueOf(id) and heldWith(unowned .. 'key:' .. id, head)
  if not held then return false end
  local state, place = linesOf(held)
  unindex(unowned, state, place .. id)
  redis.call('SET', own .. 'hidden:' .. id, '')
  outlive(own .. 'hidden:' .. id, id, state)
  return true
end

-- A shop gets only a copy of an unowned key, since the key may yet be retried at another shop. It is listed
-- with the shops that repeat its request.
local function adopt(name, id, claim)
  local value = unownedValueOf(id) or ''
  local state, place, expiresAt, fingerprint = linesOf(value)
  if not entered[state] or not redis.call('SET', name, value, 'NX') then return end
  outlive(name, id, state)
  if fingerprint ~= select(4, linesOf(claim)) then return end
  unindex(unowned, state, place .. id)
  redis.call('ZADD', own .. 'claims', '0', place .. id)
  redis.call('ZADD', own .. state, state == 'pending' and '+inf' or expiresAt, place .. id)
end
local unownedNames = {}
for item, name in ipairs(KEYS) do unownedNames[item] = unowned .. name:sub(#own + 1) end
local hasUnowned = redis.call('EXISTS', unpack(unownedNames)) > 0

local function change(name, kind, head, entry, expiresAt, life, value)
  if kind == 'release' then
    local wasUnowned = hide(entry:sub(33), head)
    return forget(entry:sub(33), head) or wasUnowned
  end
  if kind == 'claim' then
    if hasUnowned then adopt(name, entry:sub(33), value) end
    if not redis.call('SET', name, value, 'NX') then
      if not forget(entry:sub(33), head) then return false end
      if hasUnowned then hide(entry:sub(33), head) end
      redis.call('SET', name, value)
    end
    add(claimed, '0', entry)
    add(entered.pending, '+inf', entry)
    return true
  end
  if not heldWith(name, head) then return false end
  if kind == 'pending' then
    redis.call('SET', name, value)
    return true
  end
  redis.call('SET', name, value, 'PX', life)
  finished[#finished + 1] = entry
  add(entered[kind], expiresAt, entry)
  return true
end

local results = {}
for item, name in ipairs(KEYS) do
  results[item] = change(name, unpack(ARGV, item * 6 - 3, item * 6 + 2)) and 1 or 0
end
if #claimed > 0 then redis.call('ZADD', own .. 'claims', unpack(claimed)) end
if #finished > 0 then redis.call('ZREM', own .. 'pending', unpack(finished)) end
for state, entries in pairs(entered) do
  if #entries > 0 then redis.call('ZADD', own .. state, unpack(entries)) end
end
return results
)";

// Earlier releases let their pending keys and their indexes expire, which this also stops.
constexpr auto purge = R"(
local expiredBy, limit, purged = ARGV[3], ARGV[4], 0
for _, index in ipairs({'claims', 'pending', 'completed', 'failed'}) do redis.call('PERSIST', unowned .. index) end
for _, entry in ipairs(redis.call('ZRANGEBYSCORE', unowned .. 'pending', '-inf', '(+inf', 'LIMIT', 0, limit)) do
  local name = unowned .. 'key:' .. entry:sub(33)
  local state, place = linesOf(valueOf(name) or '')
  if state == 'pending' and place == entry:sub(1, 32) then
    redis.call('PERSIST', name)
    redis.call('ZADD', unowned .. 'pending', '+inf', entry)
  else
    unindex(unowned, 'pending', entry)
  end
end
for _, prefix in ipairs({own, unowned}) do
  for _, state in ipairs({'completed', 'failed'}) do
    for _, entry in ipairs(redis.call('ZRANGEBYSCORE', prefix .. state, '-inf', expiredBy, 'LIMIT', 0, limit - purged)) do
      unindex(prefix, state, entry)
      purged = purged + 1
    end
  end
end
return purged
)";

} // namespace chargeonce::redis_scripts

// The store's operations as Lua scripts, which Redis runs atomically.
//
// Redis evicts a key whole and tells nobody, and a counter would then start again from 0. So an index,
// a hash of its own, has a field for each Redis key that holds data, and in the field "" an ID that
// stands for as long as nothing is lost. KEYS[1] is the index, and ARGV[1] an ID.

export const KEYS_LOST = "KEYSLOST";

const FUNCTIONS = `
  local index, key = KEYS[1], KEYS[2]
  local function isIntact()
    for i = 2, #KEYS do
      if redis.call("HEXISTS", index, KEYS[i]) > redis.call("EXISTS", KEYS[i]) then return false end
    end
    return true
  end
  local function record(name)
    if redis.call("EXISTS", name) == 1 then redis.call("HSETNX", index, name, "")
    else redis.call("HDEL", index, name) end
  end`;

/** Gives the index's ID. After a loss it is ARGV[1], so that only the earlier clients fail. */
export const JOIN = `${FUNCTIONS}
  local id = isIntact() and redis.call("HGET", index, "")
  if id then return id end
  redis.call("HSET", index, "", ARGV[1])
  for i = 2, #KEYS do record(KEYS[i]) end
  return ARGV[1]`;

const reading = (body: string) => `${FUNCTIONS}
  if redis.call("HGET", index, "") ~= ARGV[1] or not isIntact() then
    return redis.error_reply("${KEYS_LOST} keys are missing")
  end
  ${body}`;

/** Redis does not undo a script that fails, but `body` fails before it has written. */
const writing = (body: string) =>
  reading(`local result = (function() ${body} end)() record(key) return result`);

// These take the store's hash as `key`.
export const MULTI_SET = writing(`
  for i = 2, #ARGV, 2 do redis.call("HSET", key, ARGV[i], ARGV[i + 1]) end`);
// Lua's numbers would round the total, so it is read back as text.
export const ADD = writing(`
  redis.call("HINCRBY", key, ARGV[2], ARGV[3])
  return redis.call("HGET", key, ARGV[2])`);
export const COMPARE_SET = writing(`
  local value = redis.call("HGET", key, ARGV[2])
  if (value or "") ~= ARGV[3] then return value or ARGV[3] end
  redis.call("HSET", key, ARGV[2], ARGV[4])
  return ARGV[4]`);
export const APPEND = writing(`
  redis.call("HSET", key, ARGV[2], (redis.call("HGET", key, ARGV[2]) or "") .. ARGV[3])`);
export const DELETE_KEY = writing(`return redis.call("HDEL", key, ARGV[2])`);
export const NUM_KEYS = reading(`return redis.call("HLEN", key)`);
export const LIST_KEYS = reading(`return redis.call("HKEYS", key)`);
export const MULTI_GET = reading(`
  local values = {}
  for i = 2, #ARGV do
    values[i - 1] = redis.call("HGET", key, ARGV[i])
    if not values[i - 1] then return false end
  end
  return values`);
/** After the hash comes each field's queue. */
export const CHECK = reading(`
  for i = 2, #ARGV do
    if redis.call("HEXISTS", key, ARGV[i]) + redis.call("EXISTS", KEYS[i + 1]) == 0 then return 0 end
  end
  return 1`);

// These take a queue's list as `key`.
export const QUEUE_PUSH = writing(`redis.call("RPUSH", key, ARGV[2])`);
export const QUEUE_POP = writing(`return redis.call("LPOP", key)`);
export const QUEUE_LEN = reading(`return redis.call("LLEN", key)`);

import { Redis, type Result } from 'ioredis';
import type { Logger } from 'pino';
import { ConfigError, reasonOf } from '../base/errors.ts';
import { batched } from './batch.ts';
import { redisQueue } from './redis-queue.ts';
import type { Bounds, Expiry, Store, Write } from './store.ts';

const PREFIX = 'skillbot';
/** Short enough to answer a chat platform within the three seconds that it allows. */
const COMMAND_TIMEOUT_MS = 2000;
/** A server that has gone without closing its sockets is given up after this. A worker's wait for a job is shorter. */
const SOCKET_TIMEOUT_MS = 6000;

/** After a failover the old primary is a replica, and a new connection to the same name finds the new one. */
const reconnectOnError = ({ message }: Error) => /\b(?:READONLY|MASTERDOWN|UNBLOCKED)\b/.test(message);

const WRITE_FAULTS: [RegExp, string][] = [
  [/\b(?:READONLY|MASTERDOWN)\b/, 'it is a read-only replica. Point REDIS_URL at the primary'],
  [/\bMISCONF\b/, 'it cannot write to its disk, which may be full. Make room there'],
  [/\bOOM\b/, 'it has reached its maxmemory. Raise that, or shorten the retention'],
  [/\bNOREPLICAS\b/, 'it has too few replicas. Bring them back, or lower min-replicas-to-write'],
];

// A record is a hash that also lists its indexes, so that a write can leave those it no longer names. Redis expires
// the hash by itself, so the list is also kept by time of expiry, and each commit tidies up after a few.
const COMMIT = `
  local expiry, clock = '${PREFIX}:expiry', redis.call('TIME')
  local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
  local function tidy(listing)
    local record, key, indexes = unpack(cjson.decode(listing))
    local current = cjson.decode(redis.call('HGET', record, 'listing') or '[0,0,{}]')[3]
    for index in pairs(indexes) do
      if not current[index] then redis.call('ZREM', index, key) end
    end
    redis.call('ZREM', expiry, listing)
  end
  local function put(write, record, old, value)
    write.indexes = {}
    for _, place in ipairs(write.places) do write.indexes[place[1]] = place[2] end
    local new, before = cjson.encode({ record, write.key, write.indexes }), old and cjson.decode(old)[3] or {}
    if old and redis.call('PERSIST', record) == 1 then redis.call('ZREM', expiry, old) end
    for index in pairs(before) do
      if not write.indexes[index] then redis.call('ZREM', index, write.key) end
    end
    for index, at in pairs(write.indexes) do
      if before[index] ~= at then redis.call('ZADD', index, at, write.key) end
    end
    redis.call('HSET', record, 'version', write.version + 1, 'value', value, 'listing', new)
    if write.ttl then redis.call('PEXPIRE', record, write.ttl) end
    if write.ttl and next(write.indexes) then redis.call('ZADD', expiry, now + write.ttl, new) end
  end
  local function apply(writes, offset)
    local olds = {}
    for i, write in ipairs(writes) do
      local stored = redis.call('HMGET', KEYS[offset + i], 'version', 'listing')
      if write.version and tonumber(stored[1] or 0) ~= write.version then return 0 end
      olds[i] = stored[2]
    end
    for i, write in ipairs(writes) do
      local record = KEYS[offset + i]
      if write.version then put(write, record, olds[i], ARGV[offset + i + 1])
      elseif write.ttl then redis.call('PEXPIRE', record, write.ttl)
      else redis.call('PERSIST', record) end
    end
    return 1
  end
  for _, listing in ipairs(redis.call('ZRANGEBYSCORE', expiry, '-inf', now - 1, 'LIMIT', 0, 16 + #KEYS)) do tidy(listing) end
  local applied, offset = {}, 0
  for n, writes in ipairs(cjson.decode(ARGV[1])) do
    applied[n] = apply(writes, offset)
    offset = offset + #writes
  end
  return applied`;

declare module 'ioredis' {
  interface RedisCommander<Context> {
    commitWrites(keyCount: number, ...keysAndArguments: string[]): Result<number[], Context>;
  }
}

const recordKey = (key: string) => `${PREFIX}:record:${key}`;
const indexKey = (index: string) => `${PREFIX}:index:${index}`;

/** Lua's JSON keeps only 14 digits of a number, and refuses half of a surrogate pair. */
const planOf = (write: Write | Expiry) => ({
  key: write.key.toWellFormed(),
  ttl: write.ttlMs === undefined ? undefined : String(Math.ceil(write.ttlMs)),
  ...('value' in write && {
    version: write.version,
    places: [...(write.indexes ?? [])].map(([index, at]) => [indexKey(index).toWellFormed(), String(at)]),
  }),
});

/** The shared store: any number of processes on any number of machines. */
export async function openRedis(url: string, log: Logger): Promise<Store> {
  // By default ioredis holds commands while offline and resends unanswered ones. Both hide what happened.
  const redis = new Redis(url, {
    lazyConnect: true,
    enableAutoPipelining: true,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    commandTimeout: COMMAND_TIMEOUT_MS,
    socketTimeout: SOCKET_TIMEOUT_MS,
    reconnectOnError,
    scripts: { commitWrites: { lua: COMMIT } },
  });
  await connect(redis, log);
  const report = (error: Error) => log.warn(`Redis: ${reasonOf(error)}`);
  redis.on('error', report);
  // While the client reconnects, its own error is only that it is offline.
  let refusal: { cause: string; at: number } | undefined;
  function explainWrite(error: unknown): never {
    const [, cause] = WRITE_FAULTS.find(([sign]) => sign.test(reasonOf(error))) ?? [];
    if (cause) refusal = { cause, at: Date.now() };
    if (!refusal || Date.now() - refusal.at > COMMAND_TIMEOUT_MS) throw error;
    throw new ConfigError(`Redis takes no writes, because ${refusal.cause}.`);
  }

  return {
    async get(key) {
      const [version, value] = await redis.hmget(recordKey(key), 'version', 'value');
      return version && typeof value === 'string' ? { version: Number(version), value } : undefined;
    },
    commit: batched(async (commits) => {
      const keys = commits.flat().map((write) => recordKey(write.key));
      const values = commits.flat().map((write) => ('value' in write ? write.value : ''));
      const plan = JSON.stringify(commits.map((writes) => writes.map(planOf)));
      return (await redis.commitWrites(keys.length, ...keys, plan, ...values).catch(explainWrite)).map(Boolean);
    }),
    checkWritable: async () => void (await redis.set(`${PREFIX}:probe`, '', 'PX', 1000).catch(explainWrite)),
    count: (index, { from, to } = {}) => redis.zcount(indexKey(index), from ?? '-inf', to ?? '+inf'),
    range: (index, { from, to, limit = -1, latestFirst }: Bounds = {}) =>
      latestFirst
        ? redis.zrevrangebyscore(indexKey(index), to ?? '+inf', from ?? '-inf', 'LIMIT', 0, limit)
        : redis.zrangebyscore(indexKey(index), from ?? '-inf', to ?? '+inf', 'LIMIT', 0, limit),
    queue: (name) => redisQueue(redis, `${PREFIX}:jobs:${name}`, report),
    close: async () => redis.disconnect(),
  };
}

async function connect(redis: Redis, log: Logger): Promise<void> {
  let cause: unknown;
  const remember = (error: Error) => {
    cause ??= error;
  };
  redis.on('error', remember);
  try {
    await redis.connect();
    const info = await redis.info();
    const policy = /maxmemory_policy:(\S+)/.exec(info)?.[1] ?? 'noeviction';
    if (policy !== 'noeviction') {
      throw new ConfigError(`Redis may evict the ledger: its maxmemory-policy is ${policy}. Set it to noeviction.`);
    }
    if (/cluster_enabled:1/.test(info))
      throw new ConfigError('This Redis is a cluster, which Skillbot cannot use. Point REDIS_URL at a single primary.');
    if (/aof_enabled:0/.test(info)) log.warn('A restart of this Redis can repeat effects. Set appendonly yes.');
    redis.off('error', remember);
  } catch (error) {
    redis.disconnect();
    if (error instanceof ConfigError) throw error;
    throw new ConfigError(`Cannot use Redis: ${reasonOf(cause ?? error)}. Start it, or correct REDIS_URL.`);
  }
}

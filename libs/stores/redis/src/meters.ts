import {
  LONGEST_REFUSAL_MS,
  TICKET_MS,
  type Bid,
  type Charge,
  type SharedMeters,
  type Ticket,
} from '@pawl/ports';
import { LONGEST_RETRY_MS } from './client.ts';
import type { Connection } from './connection.ts';
import { Keys } from './keys.ts';

/**
 * The meters may lack charges once Redis was emptied or out of reach. Nothing is granted for this long after either,
 * so that the other workers can reconnect and put theirs back.
 */
const REFILL_MS = 2 * LONGEST_RETRY_MS;

/**
 * KEYS are the epoch, then three for each charge: a sorted set of holders by expiry, a hash of their amounts with
 * the sum under '', and a hash of the tickets that wait. Only Redis's clock says when anything expires.
 */
const PRELUDE = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  redis.call('SET', KEYS[1], now, 'NX')
  local epoch = redis.call('GET', KEYS[1])
  local charges = cjson.decode(ARGV[1])

  local function drop(meter, holder)
    local amount = tonumber(redis.call('HGET', meter.amounts, holder) or 0)
    if amount > 0 then redis.call('HINCRBY', meter.amounts, '', -amount) end
    redis.call('HDEL', meter.amounts, holder)
    redis.call('ZREM', meter.expiries, holder)
  end

  local function put(charge)
    drop(charge, charge.holder)
    if charge.forMs <= 0 then return end
    redis.call('ZADD', charge.expiries, now + charge.forMs, charge.holder)
    redis.call('HSET', charge.amounts, charge.holder, charge.amount)
    redis.call('HINCRBY', charge.amounts, '', charge.amount)
    local last = redis.call('ZRANGE', charge.expiries, -1, -1, 'WITHSCORES')[2]
    redis.call('PEXPIREAT', charge.expiries, math.ceil(last))
    redis.call('PEXPIREAT', charge.amounts, math.ceil(last))
  end

  for index, charge in ipairs(charges) do
    charge.expiries, charge.amounts, charge.line = unpack(KEYS, index * 3 - 1, index * 3 + 1)
    if redis.call('EXISTS', charge.expiries, charge.amounts) == 1 then
      redis.call('DEL', charge.expiries, charge.amounts)
    end
    for _, holder in ipairs(redis.call('ZRANGEBYSCORE', charge.expiries, '-inf', now)) do drop(charge, holder) end
  end
`;

const TAKE = `${PRELUDE}
  local id, since, reachableMs = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])

  local function keptForOthers(bid)
    local kept, line = 0, redis.call('HGETALL', bid.line)
    for index = 1, #line, 2 do
      local other, otherSince, need, lapses = line[index], unpack(cjson.decode(line[index + 1]))
      if lapses <= now then redis.call('HDEL', bid.line, other)
      elseif other ~= id and (otherSince < since or (otherSince == since and other < id)) then kept = kept + need end
    end
    return kept
  end

  local function timeToFree(bid, lack)
    local soon = redis.call('ZRANGEBYSCORE', bid.expiries, now, now + ${LONGEST_REFUSAL_MS}, 'WITHSCORES')
    for index = 1, #soon, 2 do
      lack = lack - tonumber(redis.call('HGET', bid.amounts, soon[index]) or 0)
      if lack <= 0 then return math.ceil(soon[index + 1] - now) end
    end
    return ${LONGEST_REFUSAL_MS}
  end

  local wait = math.max(0, ${REFILL_MS} - math.min(math.abs(now - epoch), reachableMs))
  for _, bid in ipairs(charges) do
    local need = math.min(bid.amount, bid.limit)
    local lack = tonumber(redis.call('HGET', bid.amounts, '') or 0) + keptForOthers(bid) + need - bid.limit
    if lack > 0 then
      wait = math.max(wait, timeToFree(bid, lack))
      redis.call('HSET', bid.line, id, cjson.encode({ since, need, now + ${TICKET_MS} }))
      redis.call('PEXPIRE', bid.line, ${TICKET_MS})
    else
      redis.call('HDEL', bid.line, id)
    end
  end
  if wait == 0 then for _, bid in ipairs(charges) do put(bid) end end
  return { epoch, wait }
`;

const AMEND = `${PRELUDE}
  local lines = 0
  for _, charge in ipairs(charges) do
    put(charge)
    lines = lines + redis.call('EXISTS', charge.line)
  end
  return { epoch, lines }
`;

/** The meters of one journal's fleet. Each operation is one script, and so one round trip. */
export class RedisMeters implements SharedMeters {
  epoch: string | undefined;
  private reconnectedAt = -Infinity;

  constructor(
    private readonly connection: Connection,
    private readonly journalId: () => Promise<string>,
  ) {
    connection.onReconnect(() => (this.reconnectedAt = performance.now()));
  }

  take({ id, since }: Ticket, bids: readonly Bid[]): Promise<number> {
    const reachableMs = Math.floor(Math.min(performance.now() - this.reconnectedAt, REFILL_MS));
    return this.run(TAKE, bids, id, since, reachableMs);
  }

  async amend(charges: readonly Charge[]): Promise<boolean> {
    return (await this.run(AMEND, charges)) > 0;
  }

  onReconnect(listener: () => void): () => void {
    return this.connection.onReconnect(listener);
  }

  close(): void {
    this.connection.close();
  }

  private async run(
    script: string,
    charges: readonly Charge[],
    ...args: (string | number)[]
  ): Promise<number> {
    const { quotas } = new Keys(await this.journalId());
    const keys = [
      `${quotas}:epoch`,
      ...charges.flatMap(({ meter }) =>
        ['expiries', 'amounts', 'line'].map((part) => `${quotas}:${part}:${meter}`),
      ),
    ];
    const [epoch, answer] = (await this.connection.use((redis) =>
      redis.call('eval', [script, keys.length, ...keys, JSON.stringify(charges), ...args]),
    )) as [string, number];
    this.epoch = epoch;
    return answer;
  }
}

import type { Log, TlsFiles } from '@pawl/ports';
import { Connection } from './connection.ts';

export interface RedisSurvey {
  readonly version: string;
  readonly evictionPolicy: string;
  readonly isReplica: boolean;
}

/** Asks with `INFO`, which hosted servers allow even where they hide `CONFIG`. Throws `Unavailable`. */
export async function surveyRedis(url: string, log: Log, tls?: TlsFiles): Promise<RedisSurvey> {
  const connection = new Connection(url, log, tls);
  try {
    const info = await connection.use((redis) => redis.info());
    const field = (name: string): string => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1] ?? 'unknown';
    return {
      version: field('redis_version'),
      evictionPolicy: field('maxmemory_policy'),
      isReplica: field('role') === 'slave',
    };
  } finally {
    connection.close();
  }
}

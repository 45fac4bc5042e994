import { surveyRedis } from '@pawl/host';
import type { Check } from '../check.ts';

export const redis: Check = async ({ config }) => {
  const { redisUrl } = config;
  if (redisUrl === undefined) return [];
  const { version, evictionPolicy, isReplica } = await surveyRedis(redisUrl, config);
  const message = `Redis is at ${version}, with maxmemory-policy ${evictionPolicy}.`;
  if (isReplica) {
    return [
      { status: 'fail', message: `${message} It is a replica.`, fix: 'Set PAWL_REDIS_URL to the primary.' },
    ];
  }
  if (!evictionPolicy.startsWith('allkeys-')) return [{ status: 'ok', message }];
  return [
    {
      status: 'warn',
      message: `${message} When it is full, runs and tasks go missing from the lists.`,
      fix: 'Use noeviction, or a volatile-* policy.',
    },
  ];
};

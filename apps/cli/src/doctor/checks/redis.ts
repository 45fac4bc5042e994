import { surveyRedis } from '@pawl/host';
import type { Check, Finding } from '../check.ts';

type Survey = Awaited<ReturnType<typeof surveyRedis>>;

export const redis: Check = async ({ config }) => {
  const { redisUrl } = config;
  if (redisUrl === undefined) return [];
  const survey = await surveyRedis(redisUrl, config);
  const mistaken = findMistakenUrl(survey);
  if (mistaken) return [mistaken];
  const problems = findProblems(survey);
  if (problems.length === 0) return [{ status: 'ok', message: describe(survey) }];
  return problems.map((problem) => ({ ...problem, message: `${describe(survey)} ${problem.message}` }));
};

function describe({ topology, servers }: Survey): string {
  const each = (name: 'version' | 'evictionPolicy'): string =>
    [...new Set(servers.map((server) => server[name]))].join(' and ');
  const what = {
    standalone: 'Redis',
    cluster: `Redis Cluster, of ${servers.length} ${servers.length === 1 ? 'primary' : 'primaries'},`,
    sentinel: 'The Redis that Sentinel names',
  }[topology];
  return `${what} is at ${each('version')}, with maxmemory-policy ${each('evictionPolicy')}.`;
}

function findMistakenUrl({ topology, servers: [server] }: Survey): Finding | undefined {
  if (topology !== 'standalone') return undefined;
  const fail = (what: string, value: string): Finding => ({
    status: 'fail',
    message: `PAWL_REDIS_URL names ${what}.`,
    fix: `Set it to ${value}.`,
  });
  if (server?.mode === 'cluster')
    return fail(
      'one node of a Redis Cluster, which may not hold the lists',
      'redis+cluster://host1:6379,host2:6379',
    );
  if (server?.mode === 'sentinel')
    return fail('a Sentinel, which holds no data', 'redis+sentinel://host1:26379,host2:26379/primary-name');
  return server?.isReplica ? fail('a replica', 'the primary') : undefined;
}

function findProblems({ topology, servers }: Survey): Finding[] {
  const problems: Finding[] = [];
  const evicting = servers.filter(({ evictionPolicy }) => evictionPolicy.startsWith('allkeys-'));
  if (servers.some((server) => server.isFull && !evicting.includes(server))) {
    problems.push({
      status: 'fail',
      message: 'It is full, and lists answer 503 while it takes no writes.',
      fix: 'Raise maxmemory, or lower streams.retentionDays.',
    });
  }
  if (evicting.length > 0) {
    const evicted = evicting.reduce((sum, { evictedKeys }) => sum + evictedKeys, 0);
    problems.push({
      status: 'warn',
      message:
        'When it is full it may evict the index, and lists answer 503 until that is rebuilt. ' +
        `It may also evict what was used of a quota. Keys evicted so far: ${evicted}.`,
      fix: 'Use noeviction.',
    });
  }
  if (topology !== 'standalone' && servers.some(({ replicas }) => replicas === 0)) {
    problems.push({
      status: 'warn',
      message: 'A primary has no replica, so it cannot fail over.',
      fix: 'Give each primary a replica.',
    });
  }
  return problems;
}

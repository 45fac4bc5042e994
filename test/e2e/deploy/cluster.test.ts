import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { CHART, DOCUMENTED, NAMESPACE, PRODUCTION, render } from './chart.fixture.ts';
import { startCluster } from './cluster.fixture.ts';

let cluster;

const dryRun = (text) => cluster.kubectl(['apply', '--dry-run=server', '--warnings-as-errors', '-f-'], text);
const install = (release, values) =>
  cluster.helm(['upgrade', '--install', release, CHART, '-n', NAMESPACE, '-f-'], JSON.stringify(values));

async function get(release, kind) {
  const selector = `app.kubernetes.io/instance=${release}`;
  return JSON.parse((await cluster.kubectl(['get', kind, '-n', NAMESPACE, '-l', selector, '-ojson'])).stdout)
    .items;
}

beforeAll(async () => {
  cluster = await startCluster();
  await vi.waitFor(() => cluster.kubectl(['get', '--raw', '/readyz']), { interval: 500, timeout: 100_000 });
  // The level is enforced on pods only. On a Deployment or a Job it warns, and a warning fails a dry run here.
  const levels = ['enforce', 'warn'].map((mode) => `pod-security.kubernetes.io/${mode}=restricted`);
  await cluster.kubectl(['create', 'namespace', NAMESPACE]);
  await cluster.kubectl(['label', 'namespace', NAMESPACE, ...levels]);
  await install('live', DOCUMENTED);
  await cluster.addDefinitions();
}, 180_000);

afterAll(() => cluster?.stop());

test('an install scales with HPAs, and an upgrade moves to KEDA once the cluster has it', async () => {
  expect(await get('live', 'hpa')).toHaveLength(7);
  const [secrets, jobs] = [await get('live', 'secrets'), await get('live', 'jobs')];
  expect(jobs).toHaveLength(3);

  await install('live', { ...DOCUMENTED, defaults: { image: { tag: 'next' } } });
  expect(await get('live', 'hpa')).toHaveLength(1);
  expect(await get('live', 'scaledobjects')).toHaveLength(6);
  // The passwords stay, and the jobs, which cannot be changed, are replaced.
  expect((await get('live', 'secrets'))[0].data).toEqual(secrets[0].data);
  const images = (await get('live', 'jobs')).map(({ spec }) => spec.template.spec.containers[0].image);
  expect(images).toEqual(jobs.map(() => expect.stringMatching(/:next$/)));
});

test('an install takes the ports of a URL from the Secret that holds it', async () => {
  const url = '--from-literal=redis=redis+cluster://:secret@one:7000,two:7001';
  await cluster.kubectl(['create', 'secret', 'generic', 'servers', '-n', NAMESPACE, url]);
  const [redis, nats] = [
    { name: 'servers', key: 'redis' },
    { name: 'absent', key: 'nats' },
  ];
  await install('own', { redis: { urlSecret: redis }, nats: { urlSecret: nats } });

  const { spec } = (await get('own', 'networkpolicies')).find(({ metadata }) =>
    metadata.name.endsWith('-timer'),
  );
  expect(spec.egress[0].ports.map(({ port }) => port)).toEqual(expect.arrayContaining([4222, 7000, 7001]));
});

const LONGEST = {
  ...DOCUMENTED,
  tools: { ['p'.repeat(19)]: {} },
  serviceMonitor: { enabled: true, labels: { a: 'b' } },
};

test.each([
  ['a trial', 'pawl', {}, 'statefulset.apps/pawl-nats'],
  [
    'production with KEDA',
    'pawl',
    { ...PRODUCTION, autoscaling: { mode: 'keda' } },
    'scaledobject.keda.sh/pawl-tool-http',
  ],
  [
    'production with HPAs',
    'pawl',
    { ...PRODUCTION, autoscaling: { mode: 'hpa' } },
    'autoscaling/pawl-tool-http',
  ],
  ['the longest names', 'r'.repeat(53), LONGEST, 'servicemonitor.monitoring.coreos.com/rrr'],
])('the API server takes %s, under the restricted level', async (_, release, values, one) => {
  expect((await dryRun((await render(values, release)).text)).stdout).toContain(one);
});

test.each([
  ['runAsNonRoot: true', 'runAsNonRoot: false', 'would violate PodSecurity'],
  ['periodSeconds:', 'periodSecond:', 'periodSecond'],
  ['maxReplicaCount:', 'maxReplicas:', 'unknown field "spec.maxReplicas"'],
  ['honorLabels:', 'honourLabels:', 'honourLabels'],
])('it would notice %s becoming %s', async (right, wrong, complaint) => {
  const { text } = await render({ ...PRODUCTION, autoscaling: { mode: 'keda' } });
  await expect(dryRun(text.replace(right, wrong))).rejects.toThrow(complaint);
});

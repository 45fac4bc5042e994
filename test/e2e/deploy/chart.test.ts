import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadConfig } from '@pawl/config';
import { PROVIDERS } from '@pawl/kernel';
import { expect, test } from 'vitest';
import { CHART, componentOf, DOCUMENTED, PRODUCTION, render } from './chart.fixture.ts';
import { run, scratch } from './programs.fixture.ts';

const KEDA = { autoscaling: { mode: 'keda' } };

const byComponent = (objects, value) =>
  Object.fromEntries(objects.map((object) => [componentOf(object), value(object)]));
const configOf = (chart, component) => JSON.parse(chart.of('ConfigMap', component).data['pawl.yaml']);
const holding = ({ workloads }, text) =>
  workloads
    .filter((workload) => JSON.stringify(workload).includes(text))
    .map(componentOf)
    .sort();

test.each([
  ['a trial', {}],
  ['production', PRODUCTION],
  ['the manual', DOCUMENTED],
])('helm lint has nothing against the values for %s', async (_, values) => {
  const args = ['lint', '--strict', '--kube-version', '1.34.0', CHART, '-f-'];
  const { stdout } = await run('helm', args, { input: JSON.stringify(values) });
  expect(stdout).toContain('0 chart(s) failed');
});

test.each([
  [{ replicas: 2 }, 'replicas'],
  [{ reducer: { minReplicas: -1 } }, '/reducer/minReplicas'],
  [{ reducer: { maxReplica: 3 } }, 'maxReplica'],
  [{ timer: { enabled: false } }, '/timer/enabled'],
  [{ gateway: { graceSeconds: 0 } }, '/gateway/graceSeconds'],
  [{ defaults: { secretName: 'keys' } }, '/defaults/secretName'],
  [{ defaults: { env: { A: { value: 'a' } } } }, '/defaults/env/A'],
  [{ models: { mistral: {} } }, 'mistral'],
  [{ tools: { Big_Pool: {} } }, 'Big_Pool'],
  [{ tools: { crm: { namespaces: ['a"}'] } } }, '/tools/crm/namespaces/0'],
  [{ autoscaling: { mode: 'vpa' } }, '/autoscaling/mode'],
  [{ nats: { url: 'http://nats' } }, '/nats/url'],
  [{ redis: { urlSecret: { name: 'servers' } } }, '/redis/urlSecret'],
  [{ nats: { storage: 'plenty' } }, 'is not a size'],
  [{ files: { '../outside.md': '' } }, 'outside.md'],
  [{ ingress: { enabled: true } }, 'ingress.host must name'],
  [{ config: { streams: { replicas: 3 } } }, 'needs a cluster'],
  [{ tools: { web: { namespaces: ['http'] } } }, 'tools.http and tools.web both serve the namespace http'],
  [{ defaults: { env: { OPENAI_API_KEY: 'key' } } }, 'would give OPENAI_API_KEY to every pod'],
])('%j is refused', async (values, cause) => {
  await expect(render(values)).rejects.toThrow(cause);
});

test("each provider's key reaches its own workers and no other pod", async () => {
  const chart = await render({ ...DOCUMENTED, providerKeysSecret: 'keys-of-providers' });
  expect(holding(chart, 'keys-of-providers')).toEqual(PROVIDERS.map((name) => `model-${name}`).sort());
  for (const name of PROVIDERS)
    expect(holding(chart, `${name.toUpperCase()}_API_KEY`)).toEqual([`model-${name}`]);
});

test("only the gateway has the admin's token, only it and the reducer have `auth`, and a pool's Secret stays with the pool", async () => {
  const trial = await render(DOCUMENTED);
  expect(holding(trial, 'adminToken')).toEqual(['gateway']);
  expect(holding(trial, 'shop-secrets')).toEqual(['register-shop', 'tool-shop']);

  const production = await render(PRODUCTION);
  expect(holding(production, 'adminToken')).toEqual([]);
  const components = production.workloads.map(componentOf);
  expect(components.filter((component) => configOf(production, component).auth)).toEqual([
    'gateway',
    'reducer',
  ]);
});

test("the reducer has the gateway's own entries of `auth`, to confine callers on NATS, and not its Secret", async () => {
  const auth = { tokens: [{ secretRef: 'SHOP', user: 'shop', context: { tenant: 'acme' } }] };
  const chart = await render({ gateway: { config: { auth }, secretName: 'tokens-of-users' } });
  expect(configOf(chart, 'reducer').auth).toEqual(auth);
  expect(holding(chart, 'tokens-of-users')).toEqual(['gateway']);
});

test("a tool's pod outlasts an attempt of 300 seconds, unless its pool says otherwise", async () => {
  const graceOf = (chart, pool) =>
    Number(chart.of('Deployment', pool).spec.template.spec.containers[0].args.at(-1));
  const chart = await render({ tools: { quick: { graceSeconds: 20 } } });
  expect([graceOf(chart, 'tool-http'), graceOf(chart, 'tool-quick')]).toEqual([310, 20]);
  expect(graceOf(await render({ defaults: { graceSeconds: 900 } }), 'tool-http')).toBe(900);
});

test.each([
  [{}, 8 * 2 ** 30, 768 * 2 ** 20],
  [{ nats: { storage: '1.5T' }, redis: { resources: { limits: { memory: 2_000_000_000 } } } }, 1.2e12, 1.5e9],
])(
  "with %j, the trial's servers refuse writes before their volume or memory is full",
  async (values, disk, memory) => {
    const chart = await render(values);
    expect(chart.of('ConfigMap', 'nats').data['nats.conf']).toContain(`max_file_store: ${disk}\n`);
    expect(chart.of('Deployment', 'redis').spec.template.spec.containers[0].args).toEqual([
      '--maxmemory',
      String(memory),
    ]);
  },
);

test.each([
  [{}, [4222, 6379]],
  [{ redis: { url: 'rediss://pawl:1234@cache.example:6380/2' } }, [4222, 6380]],
  [{ redis: { url: 'redis+cluster://:a:99,b@one:7000,two:7001,[fd00::1]:7002' } }, [4222, 7000, 7001, 7002]],
  [
    { redis: { url: 'rediss+sentinel://one:5000,two:5001/main/1?sentinelPassword=a:99' } },
    [4222, 5000, 5001],
  ],
  [{ nats: { url: 'tls://pawl:11@one:4223, tls://pawl:22@two:4224' } }, [4223, 4224, 6379]],
  [
    { timer: { env: { PAWL_NATS_URL: 'nats://own:4333', OTEL_EXPORTER_OTLP_ENDPOINT: 'http://otel:9999' } } },
    [4333, 6379, 9999],
  ],
])('with %j, a pod may reach the ports in its URLs', async (values, ports) => {
  const chart = await render({ ...values, networkPolicy: { serverPorts: [] } });
  const [rule] = chart.of('NetworkPolicy', 'timer').spec.egress;
  expect(new Set(rule.ports.map(({ port }) => port))).toEqual(new Set([53, ...ports]));
});

test('Pawl accepts the configuration of every production pod', async () => {
  const chart = await render(PRODUCTION);
  const dir = await scratch();
  for (const workload of chart.workloads) {
    await writeFile(join(dir, 'pawl.yaml'), JSON.stringify(configOf(chart, componentOf(workload))));
    expect((await loadConfig({}, dir)).streams.replicas).toBe(3);
  }
});

test('KEDA scales each pool on its own queues, and tools down to zero', async () => {
  const chart = await render({
    ...KEDA,
    config: { slots: { model: 10 }, mcp: { wiki: { command: 'wiki' } } },
    defaults: { minReplicas: 2 },
    models: { openai: { minReplicas: 0 }, gemini: { enabled: false } },
    tools: { shop: { namespaces: ['orders', 'kb'], jobsPerReplica: 5 }, wiki: {} },
  });
  const scaling = ({ spec }) => [
    spec.minReplicaCount,
    ...spec.triggers.map(
      ({ metadata }) => `${/"(.*)"/.exec(metadata.valueLocation)[1]} ${metadata.targetValue}`,
    ),
  ];
  expect(byComponent(chart.all('ScaledObject'), scaling)).toEqual({
    reducer: [2, 'reducer.inputs 64', 'reducer.relay 64', 'intake 64'],
    'model-anthropic': [2, 'model.anthropic 10'],
    'model-openai': [0, 'model.openai 10'],
    'tool-http': [0, 'tool.http 64'],
    'tool-shop': [0, 'tool.orders 5', 'tool.kb 5'],
    'tool-wiki': [1, 'tool.wiki 64'],
  });
  expect(chart.all('HorizontalPodAutoscaler').map(componentOf)).toEqual(['gateway']);
  const fixed = chart.all('Deployment').filter(({ spec }) => 'replicas' in spec);
  expect(byComponent(fixed, ({ spec }) => spec.replicas)).toEqual({ timer: 2, inbox: 2, redis: 1 });
});

test("the chart's default slots are Pawl's", async () => {
  const { slots } = await loadConfig({}, await scratch());
  const chart = await render(KEDA);
  const target = (component) =>
    Number(chart.of('ScaledObject', component).spec.triggers[0].metadata.targetValue);
  expect({ reducer: target('reducer'), model: target('model-openai'), tool: target('tool-http') }).toEqual(
    slots,
  );
});

test('the ingress leads /metrics to no pod, and everything else to the gateway', async () => {
  const chart = await render({ ingress: { enabled: true, host: 'pawl.example' } });
  const [{ http }] = chart.of('Ingress', 'gateway').spec.rules;
  const selectors = http.paths.map(({ path, backend }) => [
    path,
    chart.named('Service', backend.service.name).spec.selector,
  ]);
  expect(Object.fromEntries(selectors)).toStrictEqual({
    '/metrics': undefined,
    '/': chart.of('Service', 'gateway').spec.selector,
  });
});

test('every pod has the quotas, the URL of Redis, and leave to reach it even with no other egress', async () => {
  const config = { quotas: [{ namespace: 'http', concurrency: 2 }], maxBacklog: 100 };
  const closed = { egress: [] };
  const chart = await render({ config, models: { openai: closed }, tools: { http: closed } });
  const [admitted] = chart.of('NetworkPolicy', 'redis').spec.ingress;
  const [{ port }] = chart.of('Service', 'redis').spec.ports;
  expect(admitted.ports).toEqual([{ port }]);

  const pods = chart.workloads.filter((workload) => !['nats', 'redis'].includes(componentOf(workload)));
  expect(holding(chart, 'redisUrl')).toEqual(pods.map(componentOf).sort());
  for (const pod of pods) {
    expect(configOf(chart, componentOf(pod))).toMatchObject(config);
    expect(chart.of('NetworkPolicy', componentOf(pod)).spec.egress[0].ports).toContainEqual({ port });
    expect(pod.spec.template.metadata.labels).toMatchObject(admitted.from[0].podSelector.matchLabels);
  }
});

test('without KEDA no pool goes below one replica', async () => {
  const [hpa, none] = await Promise.all(['hpa', 'none'].map((mode) => render({ autoscaling: { mode } })));
  expect(hpa.of('HorizontalPodAutoscaler', 'tool-http').spec.minReplicas).toBe(1);
  expect(none.of('Deployment', 'tool-http').spec.replicas).toBe(1);
  expect([...hpa.all('ScaledObject'), ...none.all('ScaledObject', 'HorizontalPodAutoscaler')]).toEqual([]);
});

test('an empty or false setting of a workload wins over the default', async () => {
  const chart = await render({
    config: { liveText: true },
    tools: { http: { egress: [], config: { liveText: false } } },
  });
  expect(configOf(chart, 'tool-http').liveText).toBe(false);
  const open = chart.all('NetworkPolicy').filter(({ spec }) => spec.egress?.some((rule) => !rule.ports));
  expect(open.map(componentOf).sort()).toEqual(
    ['gateway', 'inbox', ...PROVIDERS.map((name) => `model-${name}`)].sort(),
  );
});

test('every service has a budget, a policy, a memory limit, and longer to stop than it takes', async () => {
  const chart = await render(PRODUCTION);
  for (const deployment of chart.all('Deployment')) {
    const { metadata, spec } = deployment.spec.template;
    const [{ args, resources, lifecycle }] = spec.containers;
    const component = componentOf(deployment);
    expect(metadata.labels).toMatchObject(
      chart.of('PodDisruptionBudget', component).spec.selector.matchLabels,
    );
    expect(metadata.labels).toMatchObject(chart.of('NetworkPolicy', component).spec.podSelector.matchLabels);
    expect(resources.limits.memory).toBe('1Gi');
    const stopSeconds = Number(args.at(-1)) + (lifecycle?.preStop.sleep.seconds ?? 0);
    expect(spec.terminationGracePeriodSeconds).toBeGreaterThan(stopSeconds);
  }
});

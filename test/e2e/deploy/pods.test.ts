import { readdir, readFile, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { PawlClient } from '@pawl/client';
import { startFakeProvider } from '@pawl/fake-providers';
import { currentNats, lastingPort } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { installed } from '../../support/servers/src/locate.ts';
import { componentOf, DOCUMENTED, NAMESPACE, render } from './chart.fixture.ts';
import { Container } from './container.fixture.ts';
import { ROOT, run } from './programs.fixture.ts';

const KEY = 'key-of-the-provider';
const SEARCH = { name: 'kb__search', args: { query: 'damaged' } };
const REFUND = { name: 'orders__refund', args: { orderId: 'A-1042', amount: 38, reason: 'Cracked.' } };

async function filesOf(dir) {
  const entries = (await readdir(dir, { recursive: true, withFileTypes: true })).filter((each) =>
    each.isFile(),
  );
  const paths = entries
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => !path.endsWith('pawl.yaml'));
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [relative(dir, path), await readFile(path, 'utf8')])),
  );
}

/** Does a kubelet's part: mounts a pod's volumes, resolves its variables, and starts its command. */
function kubelet(chart, secrets, addresses) {
  function filesIn({ configMap, secret, projected } = {}) {
    if (projected) return projected.sources.flatMap((source) => filesIn(source));
    if (secret) return Object.entries(secrets[secret.secretName]);
    if (!configMap) return [];
    const { data } = chart.named('ConfigMap', configMap.name);
    return configMap.items?.map(({ key, path }) => [path, data[key]]) ?? Object.entries(data);
  }

  function valueOf({ value, valueFrom }) {
    if (!valueFrom) return value;
    const { name, key, optional } = valueFrom.secretKeyRef;
    if (!optional) expect(secrets[name]).toHaveProperty(key);
    return secrets[name]?.[key];
  }

  return async (workload, { program = 'pawl', more = [] } = {}) => {
    const { containers, volumes } = workload.spec.template.spec;
    const [{ command = [], args = [], env: variables, volumeMounts = [], ports = [], ...probes }] =
      containers;
    const mounts = volumeMounts.filter(({ name }) => name !== 'tmp');
    const container = await Container.create(
      mounts.map(({ mountPath }) => mountPath),
      addresses,
    );
    for (const { name, mountPath } of mounts) {
      const files = filesIn(volumes.find((volume) => volume.name === name));
      for (const [path, text] of files) await container.write(join(mountPath, '..data', path), text);
      // Kubernetes shows a volume's files through links into a hidden folder.
      for (const top of new Set(files.map(([path]) => path.split('/')[0])))
        await symlink(join('..data', top), join(container.root, mountPath, top));
    }

    const env = Object.fromEntries(
      variables.map((each) => [each.name, valueOf(each)]).filter(([, value]) => value),
    );
    const port = await lastingPort();
    const reach = (name) => {
      expect(env).toMatchObject({
        PAWL_HOST: '0.0.0.0',
        PAWL_PORT: String(ports.find((each) => each.name === name).containerPort),
      });
      return `http://127.0.0.1:${port}`;
    };
    const line = [...command.slice(1), ...args].map((arg) =>
      arg.replace(/\$\((\w+)\)/, (_, name) => env[name]),
    );
    container.start([program, ...line, ...more], { ...env, PAWL_HOST: '127.0.0.1', PAWL_PORT: String(port) });

    return Object.assign(container, {
      reach,
      async ready() {
        for (const { httpGet } of [probes.startupProbe, probes.livenessProbe, probes.readinessProbe]) {
          const url = reach(httpGet.port) + httpGet.path;
          await container.until(async () => (await fetch(url)).ok);
        }
      },
    });
  };
}

test(
  'the pods of the chart carry a run to its end, with its tool pool starting from zero',
  { timeout: 300_000 },
  async () => {
    const turns = [{ calls: [SEARCH] }, { calls: [REFUND] }, { text: 'Refunded.' }];
    const provider = await startFakeProvider({ apiKey: KEY, reply: () => turns.shift() });
    onTestFinished(() => provider.close());
    const defaults = {
      ...DOCUMENTED.config.defaults,
      baseURL: provider.baseURL('anthropic'),
      secretRef: 'SCRIPTED',
    };
    const files = await filesOf(join(ROOT, 'examples/refund'));
    const chart = await render({
      ...DOCUMENTED,
      config: {
        ...DOCUMENTED.config,
        defaults,
        quotas: [{ namespace: 'kb', requestsPerMinute: 1 }],
        maxBacklog: 100,
        externalTools: { text: { count: { description: 'Counts.' } } },
      },
      // Only a key that a spec names goes to a `baseURL`.
      models: { anthropic: { secretName: 'scripted' } },
      files: { ...files, 'tools.mjs': `import 'pawl';\n${files['tools.mjs']}` },
      autoscaling: { mode: 'keda' },
    });
    const generated = Object.fromEntries(
      Object.entries(chart.of('Secret', 'generated').data).map(([key, value]) => [key, atob(value)]),
    );
    const secrets = { 'pawl-generated': generated, scripted: { SCRIPTED: KEY }, 'shop-secrets': {} };
    const [nats, monitor, redis] = await Promise.all([lastingPort(), lastingPort(), lastingPort()]);
    const start = kubelet(chart, secrets, {
      [`pawl-nats.${NAMESPACE}.svc:4222`]: `127.0.0.1:${nats}`,
      [`pawl-redis.${NAMESPACE}.svc:6379`]: `127.0.0.1:${redis}`,
      'port: 4222': `listen: 127.0.0.1:${nats}`,
      'http_port: 8222': `http: 127.0.0.1:${monitor}`,
    });

    const natsPod = await start(chart.of('StatefulSet', 'nats'), { program: await currentNats() });
    const more = ['--bind', '127.0.0.1', '--port', String(redis)];
    await start(chart.of('Deployment', 'redis'), { program: installed('redis-server'), more });
    const [{ startupProbe, livenessProbe, readinessProbe }] = chart.of('StatefulSet', 'nats').spec.template
      .spec.containers;
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe])
      await natsPod.until(async () => (await fetch(`http://127.0.0.1:${monitor}${httpGet.path}`)).ok);
    const { config } = await (await fetch(`http://127.0.0.1:${monitor}/jsz`)).json();
    expect(config.max_storage).toBe(8 * 2 ** 30);

    expect(chart.all('Job').map(componentOf).sort()).toEqual(['publish', 'register-http', 'register-shop']);
    for (const job of chart.all('Job')) await (await start(job)).expectCleanEnd();

    const pods = {};
    async function scaleUp(deployment) {
      await (pods[componentOf(deployment)] = await start(deployment)).ready();
    }
    const idle = chart
      .all('ScaledObject')
      .filter(({ spec }) => spec.minReplicaCount === 0)
      .map(componentOf);
    expect(idle.sort()).toEqual(['tool-http', 'tool-shop']);
    for (const deployment of chart.all('Deployment'))
      if (![...idle, 'redis'].includes(componentOf(deployment))) await scaleUp(deployment);

    /** What KEDA reads for a workload, through the Service that each trigger names. */
    function demand(scaledObject) {
      const readings = scaledObject.spec.triggers.map(async ({ metadata: { url, valueLocation } }) => {
        const { hostname, port, pathname } = new URL(url);
        const { selector, ports } = chart.named('Service', hostname.split('.')[0]).spec;
        const { targetPort } = ports.find((each) => each.port === Number(port));
        const base = pods[selector['app.kubernetes.io/component']].reach(targetPort);
        const lines = (await (await fetch(base + pathname)).text()).split('\n');
        return Number(lines.find((line) => line.startsWith(`${valueLocation} `))?.split(' ')[1]);
      });
      return Promise.all(readings);
    }
    for (const each of chart.all('ScaledObject'))
      await expect.poll(() => demand(each)).toEqual(each.spec.triggers.map(() => 0));

    const url = pods.gateway.reach('http');
    await expect(new PawlClient({ url }).capabilities()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    const pawl = new PawlClient({ url, token: generated.adminToken });
    expect((await pawl.capabilities()).map(({ name }) => name)).toEqual(
      expect.arrayContaining(['http:request', 'kb:search', 'orders:refund', 'text:count']),
    );

    const { id } = await pawl.runs.start({
      type: 'agent:run',
      input: { agentRef: 'refund', prompt: 'Cracked.' },
    });
    await expect.poll(() => demand(chart.of('ScaledObject', 'tool-shop'))).toEqual([0, 1]);
    for (const component of idle) await scaleUp(chart.of('Deployment', component));

    await expect.poll(async () => (await pawl.tasks.list()).items).toHaveLength(1);
    await pawl.tasks.approve((await pawl.tasks.list()).items[0].id);
    expect(await pawl.runs.wait(id)).toMatchObject({ status: 'completed', output: { text: 'Refunded.' } });
    const results = provider.requests.at(-1).messages.flatMap(({ results = [] }) => results);
    expect(results.map(({ content }) => content)).toEqual([
      expect.stringContaining('damaged-goods.md'),
      expect.stringContaining('R-1'),
    ]);

    // Calls that wait for a quota keep one pod, and ask for no more.
    const nodes = {
      look: { kind: 'tool', server: 'kb', tool: 'search', args: SEARCH.args, edges: { ok: 'done' } },
      done: { kind: 'halt', status: 'completed' },
    };
    const search = { type: 'workflow:run', input: { workflow: { start: 'look', nodes } } };
    const searches = await Promise.all([1, 2, 3, 4].map(() => pawl.runs.start(search)));
    await expect
      .poll(async () => (await pawl.fleet()).queues.find(({ name }) => name === 'tool.kb').throttled)
      .toBeGreaterThanOrEqual(searches.length - 1);
    await expect.poll(() => demand(chart.of('ScaledObject', 'tool-shop'))).toEqual([0, 1]);

    // KEDA parses the whole page as Prometheus does. promtool objects to the names of some of Node's gauges.
    const input = await (await fetch(`${pods.inbox.reach('http')}/metrics`)).text();
    const checked = await run('promtool', ['check', 'metrics'], { input }).catch(({ message }) => message);
    expect(checked).toMatch(/^Command failed.*(\nnodejs_.*)+\s*$/);

    for (const pod of Object.values(pods)) void pod.stop();
    for (const pod of Object.values(pods)) await pod.expectCleanEnd();
  },
);

import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lastingPort, makeCertificate } from '@pawl/servers';
import { launch } from '../../support/servers/src/launch.ts';
import { CACHE, run, scratch } from './programs.fixture.ts';

/** The last of these packages that hold the CRDs' schemas as data: KEDA 2.10 and Prometheus Operator 0.57. */
export const MODELS = [
  { name: 'keda', release: '0.3.2', group: 'keda.sh', version: 'v1alpha1', kind: 'ScaledObject' },
  {
    name: 'prometheus-operator',
    release: '4.0.0',
    group: 'monitoring.coreos.com',
    version: 'v1',
    kind: 'ServiceMonitor',
  },
].map(({ name, release, ...type }) => ({
  ...type,
  spec: `@kubernetes-models/${name}@${release}`,
  archive: join(CACHE, `kubernetes-models-${name}-${release}.tgz`),
}));

/** The packages spell out "a number or a name", for which a CRD has a word of its own. */
const restore = (_, value) => (value?.oneOf?.[0].anyOf ? { 'x-kubernetes-int-or-string': true } : value);

async function definitionOf({ archive, group, version, kind }) {
  const { stdout } = await run('tar', ['-xzOf', archive, `package/${group}/${version}/${kind}.js`]);
  const { spec } = JSON.parse(/^const schema = (\{.*?^\});/ms.exec(stdout)[1], restore).properties;
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

/** An API server and its etcd on loopback. There is no node and no controller, so nothing is ever run. */
export async function startCluster() {
  const dir = await scratch();
  const [client, peer, port] = await Promise.all([lastingPort(), lastingPort(), lastingPort()]);
  const [clientUrl, peerUrl] = [`http://127.0.0.1:${client}`, `http://127.0.0.1:${peer}`];
  const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
  const etcd = await launch(
    'etcd',
    flags({
      'data-dir': join(dir, 'etcd'),
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    }),
    /ready to serve client requests/,
  );

  const token = randomUUID();
  const { certFile, keyFile } = await makeCertificate(dir, 'api');
  await writeFile(join(dir, 'tokens.csv'), `${token},admin,1,system:masters\n`);
  const api = await launch(
    'kube-apiserver',
    flags({
      'etcd-servers': clientUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'tls-cert-file': certFile,
      'tls-private-key-file': keyFile,
      'token-auth-file': join(dir, 'tokens.csv'),
      'authorization-mode': 'RBAC',
      'service-account-issuer': `https://localhost:${port}`,
      'service-account-key-file': certFile,
      'service-account-signing-key-file': keyFile,
      'service-cluster-ip-range': '10.96.0.0/16',
    }),
    /Serving securely/,
  );

  const cluster = { server: `https://localhost:${port}`, 'certificate-authority': certFile };
  const env = { PATH: process.env.PATH, HOME: dir, KUBECONFIG: join(dir, 'kubeconfig') };
  await writeFile(
    env.KUBECONFIG,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    }),
    { mode: 0o600 },
  );
  const kubectl = (args, input?) => run('kubectl', args, { env, input });

  return {
    kubectl,
    helm: (args, input?) => run('helm', args, { env, input }),
    async addDefinitions() {
      for (const model of MODELS) await kubectl(['create', '-f-'], JSON.stringify(await definitionOf(model)));
      await kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    },
    async stop() {
      await api.kill();
      await etcd.kill();
    },
  };
}

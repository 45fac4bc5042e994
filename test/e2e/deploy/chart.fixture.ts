import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT, run } from './programs.fixture.ts';

export const CHART = 'helm/pawl';
export const NAMESPACE = 'agents';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

export const PRODUCTION = parse(read(`${CHART}/values-production.yaml`));

/** The values that docs/deploy.md shows. */
export const DOCUMENTED = parse(/```yaml\n(.*?)```/s.exec(read('docs/deploy.md'))[1]);

/** The chart's manifests for these values, with no cluster. */
export async function render(values = {}, release = 'pawl') {
  const args = ['template', release, CHART, '-n', NAMESPACE, '--kube-version', '1.34.0', '-f-'];
  const { stdout: text } = await run('helm', args, { input: JSON.stringify(values) });
  const objects = parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
  const all = (...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
  return {
    text,
    all,
    named: (kind, name) => all(kind).find(({ metadata }) => metadata.name === name),
    of: (kind, component) => all(kind).find((object) => componentOf(object) === component),
    workloads: all('Deployment', 'StatefulSet', 'Job'),
  };
}

export const componentOf = ({ metadata }) => metadata.labels['app.kubernetes.io/component'];

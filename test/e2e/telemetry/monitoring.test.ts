import { readFileSync } from 'node:fs';
import { Metrics } from '@pawl/telemetry';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { DONE, useWorld } from '../world.fixture.ts';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const ALERTS = parse(read('deploy/prometheus/alerts.yaml')).groups.flatMap(({ rules }) => rules);
const PANELS = JSON.parse(read('deploy/grafana/pawl.json')).panels.flatMap(({ targets = [] }) => targets);
const METRIC = /\b((?:pawl|process|nodejs)_\w+)/g;
/** Prometheus adds these as it scrapes. */
const TARGET_LABELS = ['job', 'instance', 'namespace', 'component'];

const world = useWorld('embedded');
/** The label names of each metric. */
const served = new Map();
let scrape;

beforeAll(async () => {
  await world.run(await world.agent({}, [DONE]));
  await world.run(await world.agent({}, [{ status: 400 }]));
  scrape = await (await fetch(`${world.urls()[0]}/metrics`)).text();
  // A metric that has counted nothing is served with no labels to read.
  for (const { name, labelNames } of Object.values(new Metrics()))
    if (scrape.includes(`# TYPE ${name} `)) served.set(name, labelNames);
  for (const [, name, labels = ''] of scrape.matchAll(/^(\w+)(\{.*\})? /gm))
    served.set(name, found(labels, /(\w+)="/g));
});

/** What a query names that Pawl does not serve. */
function unknownIn(query) {
  const metrics = found(query, METRIC);
  const known = [...TARGET_LABELS, ...metrics.flatMap((name) => served.get(name) ?? [])];
  const labels = [
    ...found(query, /(\w+)[=!]=?~?"/g),
    ...found(query, /by \((.*?)\)/g).flatMap((list) => list.split(', ')),
  ];
  const values = [...query.matchAll(/(\w+)!?=("\w+")/g)].filter(
    ([, label]) => !TARGET_LABELS.includes(label),
  );
  return [
    ...metrics.filter((name) => !served.has(name)),
    ...labels.filter((label) => !known.includes(label)),
    ...values.map(([, label, value]) => `${label}=${value}`).filter((pair) => !scrape.includes(pair)),
  ];
}

test('a metric, a label or a value that is not served would be noticed', () => {
  const query = 'sum by (lane) (pawl_queue_jobs{state="stuck"}) / pawl_jobs';
  expect(unknownIn(query)).toEqual(['pawl_jobs', 'lane', 'state="stuck"']);
});

test.each([
  ['the dashboard', PANELS.map(({ expr }) => expr)],
  ['the alerts', ALERTS.map(({ expr }) => expr)],
  ['KEDA', found(read('helm/pawl/templates/autoscaling.yaml'), /valueLocation: (.*)/g)],
  ['the runbook', found(read('docs/runbook.md'), METRIC)],
])('Pawl serves all that is asked for by %s', (_, queries) => {
  expect(queries).not.toEqual([]);
  expect(queries.flatMap(unknownIn)).toEqual([]);
});

test('each alert links to its own heading in the runbook, which has no other', () => {
  const headings = found(read('docs/runbook.md'), /^## (.*)/gm);
  expect(ALERTS.map(({ alert, annotations }) => [alert, annotations.runbook_url])).toEqual(
    headings.map((heading) => [heading, `docs/runbook.md#${heading.toLowerCase()}`]),
  );
});

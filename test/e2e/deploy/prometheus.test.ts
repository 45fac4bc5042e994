import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, run, scratch } from './programs.fixture.ts';

const read = async (path) => parse(await readFile(join(ROOT, 'deploy', path), 'utf8'));

test('Prometheus takes its configuration', async () => {
  const { stdout } = await run('promtool', ['check', 'config', 'deploy/prometheus/prometheus.yml']);
  expect(stdout).toMatch(/SUCCESS: \d+ rules found/);
});

test('each alert fires when it should, and not in a case that resembles it', async () => {
  const { stdout } = await run('promtool', ['test', 'rules', 'deploy/prometheus/alerts.test.yaml']);
  expect(stdout).toContain('SUCCESS');

  const cases = (await read('prometheus/alerts.test.yaml')).tests.flatMap((each) => each.alert_rule_test);
  for (const { alert } of (await read('prometheus/alerts.yaml')).groups.flatMap(({ rules }) => rules)) {
    const fired = cases
      .filter(({ alertname }) => alertname === alert)
      .map((each) => each.exp_alerts.length > 0);
    expect(new Set(fired), alert).toEqual(new Set([true, false]));
  }
});

test("the dashboard's queries are PromQL", async () => {
  const rules = (await read('grafana/pawl.json')).panels
    .flatMap(({ targets = [] }) => targets)
    .map(({ expr }, at) => ({ record: `query_${at}`, expr: expr.replace(/\$__\w+/g, '5m') }));
  const file = join(await scratch(), 'rules.json');
  await writeFile(file, JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  expect((await run('promtool', ['check', 'rules', file])).stdout).toMatch(/SUCCESS: [1-9]\d* rules found/);
});

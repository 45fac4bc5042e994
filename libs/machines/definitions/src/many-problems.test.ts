import { Moddle } from 'moddle';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkDefinition, parseCase, parseProcesses } from './index.ts';

const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
const bpmn = (body) =>
  `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p"><startEvent id="s"/>\n${body}</process></definitions>`;
const cmmn = (body) =>
  `<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"><case id="c"><casePlanModel id="p">\n${body}</casePlanModel></case></definitions>`;

const FAULTS = {
  'unknown elements': (n) => `<nothing id="n${n}"/>`,
  'repeated ids': () => '<task id="t"/>',
  'stray text': (n) => `<task id="t${n}">x</task>`,
  'unquoted attributes': (n) => `<task id=t${n} />`,
};

test.each(Object.keys(FAULTS))('a process or a case with 25,000 %s has 20 problems', async (fault) => {
  const body = lines(25_000, FAULTS[fault]);
  for (const { problems } of [await parseProcesses(bpmn(body)), await parseCase(cmmn(body))]) {
    expect(problems).toHaveLength(20);
    expect(problems.at(-1).line).toBeLessThan(25);
  }
});

test('the rest of a long file is not parsed once its beginning has enough faults', async () => {
  const lookUp = vi.spyOn(Moddle.prototype, 'getType');
  onTestFinished(() => lookUp.mockRestore());
  const lookUpsFor = async (count) => {
    lookUp.mockClear();
    await parseProcesses(bpmn(lines(count, FAULTS['unknown elements'])));
    return lookUp.mock.calls.length;
  };
  expect(await lookUpsFor(21)).toBeGreaterThan(await lookUpsFor(10));
  expect(await lookUpsFor(25_000)).toBe(await lookUpsFor(2500));
});

test.each([
  ['p.bpmn', bpmn(lines(500, (n) => `<complexGateway id="g${n}"/>`))],
  ['c.cmmn', cmmn(lines(500, (n) => `<planItem id="i${n}" definitionRef="gone${n}"/>`))],
  ['a/SKILL.md', `---\nname: a\n${lines(500, (n) => `key${n}: 1`)}\n---\nHelp.`],
  [
    'w.json',
    JSON.stringify({
      start: 'n0',
      nodes: Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`n${n}`, { kind: 'no' }])),
    }),
  ],
])('%s is refused with 20 of its problems', async (file, source) => {
  const { message } = await checkDefinition({ file, source }, {}).catch((error) => error);
  expect(message.split('\n').filter((line) => line.startsWith(file))).toHaveLength(20);
});

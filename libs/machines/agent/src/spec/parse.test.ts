import { formatProblem, normalizeSource, readYaml } from '@pawl/schema';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseSpec, specDefaultsSchema } from './index.ts';

const DEFAULTS = { provider: 'anthropic', model: 'default-model', maxIterations: 20 };
const file = (fields, body = 'Help.') => `---\nname: clerk\n${fields}\n---\n${body}\n`;
const parse = (fields, defaults = {}) => parseSpec(file(fields), { ...DEFAULTS, ...defaults });
const problemsOf = (parsed) => parsed.problems?.map((problem) => formatProblem('SKILL.md', problem));

const FULL = {
  description: 'Handles returns.',
  provider: 'openai',
  model: 'local-8b',
  baseURL: 'http://127.0.0.1:8000/v1',
  secretRef: 'LOCAL',
  api: 'chat',
  maxTokens: 500,
  maxTokensField: 'max_completion_tokens',
  allowedToolNamespaces: ['kb', 'shop:refund'],
  approvalNamespaces: ['shop'],
  approvalMode: 'before',
  approvers: ['finance'],
  approvalTimeoutSeconds: 0.5,
  maxIterations: 4,
  deadlineSeconds: 90,
  maxTotalTokens: 9000,
  outputKey: 'verdict',
  outputSchema: { type: 'object' },
  subAgents: ['checker@2'],
  maxDepth: 3,
  propagateToolErrors: ['shop:refund'],
  parallelToolCalls: true,
  auditTurns: true,
};
const fullFile = file(
  Object.entries({ ...FULL, mode: 'static' })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join('\n'),
  '\nServe ${customer}.\n\n---\n\nBe brief.',
);

describe('parseSpec', () => {
  it('reads every field', () => {
    const spec = { name: 'clerk', instruction: 'Serve ${customer}.\n\n---\n\nBe brief.', ...FULL };
    expect(parseSpec(fullFile, {})).toStrictEqual({ ok: true, spec, notices: [] });
  });

  it('runs a published Agent Skills file with the defaults', () => {
    const fields =
      'description: Files things.\nlicense: MIT\ncompatibility: Needs git\nmetadata: { version: 1 }';
    expect(parse(fields).spec).toStrictEqual({
      ...DEFAULTS,
      name: 'clerk',
      description: 'Files things.',
      instruction: 'Help.',
      allowedToolNamespaces: [],
      approvalNamespaces: [],
      approvalMode: 'before',
      approvers: ['approvers'],
      approvalTimeoutSeconds: 0,
      deadlineSeconds: 0,
      maxTotalTokens: 0,
      subAgents: [],
      maxDepth: 1,
      propagateToolErrors: [],
      parallelToolCalls: false,
    });
  });

  it('reads a file saved on Windows as the same content', () => {
    const saved = `\uFEFF${fullFile.replaceAll('\n', '\r\n')}`;
    expect(normalizeSource(saved)).toBe(fullFile);
    expect(parseSpec(saved, {})).toEqual(parseSpec(fullFile, {}));
  });

  it('allows blank lines before the frontmatter and spaces after its fences', () => {
    expect(parseSpec(`\n\n${fullFile.replace('---\n', '--- \n')}`, {})).toEqual(parseSpec(fullFile, {}));
  });

  it('takes the instruction from the frontmatter when the body is empty', () => {
    expect(parseSpec(file('instruction: Sort mail.', ''), DEFAULTS).spec.instruction).toBe('Sort mail.');
  });

  it('names both ways to supply each required field', () => {
    expect(problemsOf(parseSpec(file(''), {}))).toEqual(
      ['provider', 'model', 'maxIterations'].map((key) =>
        expect.stringMatching(`${key} is missing.*frontmatter, or set defaults.${key} in pawl.yaml`),
      ),
    );
  });

  it.each([
    ['approvalNamespace: [http]', 'Did you mean "approvalNamespaces"?'],
    ['max_iterations: 3', 'Did you mean "maxIterations"?'],
    ['approvalNamespaces: http', 'must be a list'],
    ['approvalNamespaces: ["http:*"]', 'no wildcards'],
    ['approvalNamespaces: [http kb]', 'must be one namespace'],
    ['maxIterations: 0', 'at least 1'],
    ['maxIterations: 2.5', 'a whole number'],
    ['deadlineSeconds: 2m', 'without quotes or a unit'],
    ['deadlineSeconds: 1e300', 'at most 315360000'],
    ['approvalTimeoutSeconds: .inf', 'must be a number'],
    ['maxDepth: 17', 'at most 16'],
    ['mode: dynamic', 'must be static or case'],
    ['discretionaryItems: false', 'on a static spec is an AGENT_SPEC_ERROR'],
    ['subAgents: [run@2]', 'agent:run is a tool already'],
    ['subAgents: [a/b]', 'name@version'],
    ['outputKey: data', 'add an outputSchema'],
    ['outputKey: text\noutputSchema: {}', 'unparsed answer'],
    ['outputKey: __proto__', 'not __proto__'],
    ['outputSchema: { type: text }', 'not a usable JSON Schema'],
    ['outputSchema: object', 'JSON Schema mapping'],
    ['baseURL: file:///etc', 'http:// or https://'],
    ['secretRef: ../key', 'name of a secret'],
    ['api: chat', 'only to the provider openai'],
    ['maxTokensField: max_tokens', 'with "api: chat"'],
    ['instruction: Twice.', 'both here and as the body'],
  ])('refuses %j on its line', (fields, message) => {
    const problems = problemsOf(parse(fields));
    expect(problems).toEqual([expect.stringContaining(message)]);
    expect(problems[0]).toMatch(/^SKILL.md:3:/);
  });

  it.each([
    'baseURL: https://me:hunter2@example.com',
    'baseURL: https://example.com?key=hunter2',
    'secretRef: sk-hunter2',
  ])('refuses %j without repeating the secret', (fields) => {
    expect(problemsOf(parse(fields))).toEqual([expect.not.stringContaining('hunter2')]);
  });

  it.each([
    ['# Clerk', 'starts with a line of ---'],
    ['', 'starts with a line of ---'],
    ['---\nname: clerk\n', 'never closed'],
    ['---\n---\n', 'name is missing'],
    [file('', 'x'.repeat(2 ** 20)), 'larger than'],
  ])('refuses a file that is not a spec (%#)', (source, message) => {
    expect(problemsOf(parseSpec(source, DEFAULTS))).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    [file('description: ${not cel', '\nFor ${a}:\n\n    cd ${DIR:-/tmp}'), 'SKILL.md:8:8:'],
    [file('instruction: >\n  For ${a} and \\${b}:\n  cd ${DIR:-/tmp}', ''), 'SKILL.md:5:6:'],
  ])('places a bad expression in the file, and says how to escape it (%#)', (source, place) => {
    expect(problemsOf(parseSpec(source, DEFAULTS))).toEqual([
      expect.stringMatching(`^${place}.*write \\\\\\$\\{`),
    ]);
  });

  it('answers any edit of a spec with a spec or with problems inside the file', () => {
    const text = fc.string({
      unit: fc.constantFrom('---', '${', ': ', '- ', ...'\n\r\t []{}"&*!#|a0'),
      maxLength: 4,
    });
    const property = fc.property(fc.nat(fullFile.length), fc.nat(12), text, (at, removed, added) => {
      const source = fullFile.slice(0, at) + added + fullFile.slice(at + removed);
      const parsed = parseSpec(source, {});
      expect(parsed.ok || parsed.problems.length > 0).toBe(true);
      const lines = normalizeSource(source).split('\n').length;
      for (const { line } of parsed.problems ?? []) expect(line).toBeLessThanOrEqual(lines);
    });
    fc.assert(property, { seed: 4, numRuns: 600 });
  });
});

describe('defaults', () => {
  const gateway = {
    provider: 'openai',
    baseURL: 'https://llm.example/v1',
    secretRef: 'GATEWAY',
    api: 'responses',
  };

  it('give their endpoint and key to a spec of the same provider', () => {
    expect(parse('provider: openai', gateway).spec).toMatchObject(gateway);
  });

  it('give no endpoint, key or API to another provider', () => {
    const { baseURL, secretRef, api } = parse('provider: gemini\nmodel: m', gateway).spec;
    expect([baseURL, secretRef, api]).toEqual([undefined, undefined, undefined]);
  });

  it('give no model to another provider', () => {
    expect(problemsOf(parse('provider: gemini'))).toEqual([expect.stringContaining('model is missing')]);
  });

  it.each([gateway, { secretRef: 'MAIN' }])(
    "never send their key to a spec's own endpoint (%#)",
    (defaults) => {
      expect(parse('baseURL: https://other.example', defaults).spec).not.toHaveProperty('secretRef');
    },
  );

  it('replace a deadline of 0, but not a token budget of 0', () => {
    const { spec } = parse('deadlineSeconds: 0\nmaxTotalTokens: 0', {
      deadlineSeconds: 60,
      maxTotalTokens: 5,
    });
    expect(spec).toMatchObject({ deadlineSeconds: 60, maxTotalTokens: 0 });
  });

  it.each([
    ['secretRef: MAIN', 'Set defaults.provider too'],
    ['{ provider: gemini, api: chat }', 'only to the provider openai'],
  ])('refuse %j', (source, message) => {
    expect(problemsOf(readYaml(source, specDefaultsSchema))).toEqual([expect.stringContaining(message)]);
  });
});

describe('the fields of a gate', () => {
  const gate = 'allowedToolNamespaces: [pay]\napprovalMode: before\napprovalWhen: args.amount > 100';

  it('are read, with one group standing for a list', () => {
    expect(
      parse(`${gate}\napprovalsRequired: 2\nescalateAfterSeconds: 60\nescalateTo: leads`).spec,
    ).toMatchObject({
      approvalWhen: 'args.amount > 100',
      approvalsRequired: 2,
      escalation: { afterSeconds: 60, groups: ['leads'] },
    });
  });

  it.each([
    ['approvalWhen: args.amount >', /:3:\d+: .*approvalWhen/],
    ['approvalWhen: [args]', /:3:\d+: .*approvalWhen/],
    [`${gate}\napprovalsRequired: 0`, /:6:\d+: .*approvalsRequired/],
    [`${gate}\napprovalsRequired: 1.5`, /:6:\d+: .*approvalsRequired/],
    [`${gate}\napprovalsRequired: 1000`, /:6:\d+: .*approvalsRequired/],
    [`${gate}\nescalateAfterSeconds: 0\nescalateTo: leads`, /:6:\d+: .*escalateAfterSeconds/],
    [`${gate}\nescalateAfterSeconds: 60`, /:6:\d+: escalateAfterSeconds needs escalateTo/],
    [`${gate}\nescalateTo: [leads]`, /:6:\d+: escalateTo needs escalateAfterSeconds/],
    ['approvalsRequired: 2', /:3:\d+: approvalsRequired is set, but no call is gated/],
    [
      'escalateAfterSeconds: 60\nescalateTo: leads',
      /:3:\d+: escalateAfterSeconds is set, but no call is gated/,
    ],
  ])('refuse %j at its line', (fields, problem) => {
    expect(problemsOf(parse(fields))).toEqual([expect.stringMatching(problem)]);
  });

  it('warn of an escalation that comes after the timeout', () => {
    const { notices } = parse(
      `${gate}\napprovalTimeoutSeconds: 30\nescalateAfterSeconds: 60\nescalateTo: leads`,
    );
    expect(notices).toEqual([expect.stringContaining('never escalates')]);
  });
});

describe('notices', () => {
  const gated = 'allowedToolNamespaces: [http]\napprovalNamespaces: [http]';
  const before = { approvalMode: 'before' };

  it.each([
    [
      `${gated}\napprovalTimeoutSeconds: 600`,
      { ...before, deadlineSeconds: 60 },
      'less than the approval timeout',
    ],
    ['allowedToolNamespaces: [http]\napprovalNamespaces: [htpp]', before, '"htpp" covers no tool'],
    ['allowed-tools: Bash(git:*) Read', {}, 'allowed-tools grants nothing'],
    ['outputSchema: { maxLenght: 3 }', {}, 'no "maxLenght", so it checks nothing'],
  ])('warn of %j', (fields, defaults, notice) => {
    expect(parse(fields, defaults).notices).toEqual([expect.stringContaining(notice)]);
  });

  it.each([
    gated,
    'allowedToolNamespaces: [http]\napprovalNamespaces: [http:request]',
    'allowedToolNamespaces: [http:request]\napprovalNamespaces: [http]',
    'allowedToolNamespaces: [agent]\napprovalNamespaces: [http]',
    'subAgents: [fetcher]\napprovalNamespaces: [http]',
  ])('say nothing of %j', (fields) => {
    expect(parse(fields, before).notices).toEqual([]);
  });

  it('say how to escape what looks like a shell variable', () => {
    const { notices } = parseSpec(file('', 'Run `cd \\${PWD}; ls ${HOME}`.'), DEFAULTS);
    expect(notices).toEqual([expect.stringContaining('write \\${HOME}')]);
  });
});

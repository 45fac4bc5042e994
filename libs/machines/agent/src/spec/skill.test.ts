import { describe, expect, it } from 'vitest';
import { parseSkill, parseSpec } from './index.ts';

const DEFAULTS = { provider: 'anthropic', model: 'm', maxIterations: 5 };
const file = (fields = '', body = 'Help.') =>
  `---\nname: style\ndescription: How we write.\n${fields}\n---\n${body}\n`;

describe('a SKILL.md', () => {
  it.each([
    '',
    'license: MIT\nallowed-tools: Read',
    'version: 1.0.0\nargument-hint: [issue] [priority]',
    'tools: Read, Glob\nhooks: { Stop: [] }\nsomething-new: 1',
    'model: inherit',
    'model: claude-opus-4\nuser-invocable: true',
  ])('is a skill with %j', (fields) => {
    expect(parseSkill(file(fields)).isAgentSpec).toBe(false);
    expect(parseSpec(file(fields), DEFAULTS).ok).toBe(true);
  });

  it.each([
    ['approvalNamespace: [pay]', 'Did you mean "approvalNamespaces"?'],
    ['max_iterations: 3', 'Did you mean "maxIterations"?'],
    ['provder: openai', 'Did you mean "provider"?'],
    ['model: m\ntools: [pay]', 'Unknown key "tools"'],
    ['mode: static\nhooks: {}', 'Unknown key "hooks"'],
    ['skills: [a, a@2]', 'two versions of one skill'],
    ['skills: [a/b]', "a skill's name"],
  ])("is an agent's spec with %j, and keeps its error", (fields, message) => {
    expect(parseSkill(file(fields)).isAgentSpec).toBe(true);
    expect(parseSpec(file(fields), DEFAULTS).problems).toMatchObject([
      { message: expect.stringContaining(message) },
    ]);
  });

  it('keeps a description with a colon whole, but only in a skill', () => {
    const source = (fields) => `---\nname: a\ndescription: Use when: asked\n${fields}\n---\n`;
    expect(parseSkill(source('')).description).toBe('Use when: asked');
    expect(parseSpec(source('maxIterations: 2'), DEFAULTS).problems[0].message).toContain('put it in quotes');
  });

  it("gives an agent's instruction as its body, unevaluated", () => {
    expect(parseSkill(file('instruction: Greet ${name}.', '')).body).toBe('Greet ${name}.');
  });
});

describe('a skill that runs as an agent', () => {
  const instruction = (body, fields = '') => parseSpec(file(fields, body), DEFAULTS).spec.instruction;

  it.each([
    ['```js\n`${a}` \\${b}\n```\n${c}', '```js\n`\\${a}` \\${b}\n```\n${c}'],
    ['````md\n```\n${a}\n```\n${b}\n````\n${c}', '````md\n```\n\\${a}\n```\n\\${b}\n````\n${c}'],
    ['1. ~~~\n   ${{ a }}\n   ~~~\n${c}', '1. ~~~\n   \\${{ a }}\n   ~~~\n${c}'],
    ['```a``` is inline\n${c}', '```a``` is inline\n${c}'],
  ])('evaluates nothing in the code blocks of %j', (body, template) => {
    expect(instruction(body)).toBe(template);
  });

  it("differs from an agent's spec, which does", () => {
    expect(instruction('```\n${order}\n```', 'mode: static')).toBe('```\n${order}\n```');
  });
});

describe('notices', () => {
  const noticesOf = (fields) =>
    parseSpec(`---\nname: a\nmaxIterations: 2\n${fields}\n---\n`, DEFAULTS).notices;

  it.each([
    ['version: 1.2.0\ntags: [a]', 'does not use "version", "tags"'],
    ['model: sonnet', "no model's id"],
    ['description: Posts to #floor, and no more.', 'for a comment'],
    ['description: Posts\n  to #floor', 'for a comment'],
    ['description: #floor gets it', 'for a comment'],
  ])('tell of %j', (fields, notice) => {
    expect(noticesOf(fields)).toEqual([expect.stringContaining(notice)]);
  });

  it.each([
    'description: "Posts to #floor"',
    'description: >\n  Posts to #floor',
    'description: Knows C#.\n# Ours',
  ])('say nothing of %j', (fields) => expect(noticesOf(fields)).toEqual([]));
});

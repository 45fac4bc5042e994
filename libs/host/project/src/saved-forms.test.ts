import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseSpec } from '@pawl/agent';
import { loadConfig } from '@pawl/config';
import { parseCase, parseProcesses } from '@pawl/definitions';
import { parseGraph } from '@pawl/workflow';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadDefinitions } from './definitions.ts';

const DEFAULTS = { provider: 'anthropic', model: 'm', maxIterations: 10 };
const PARSERS = {
  agent: (source) => parseSpec(source, DEFAULTS),
  workflow: parseGraph,
  process: parseProcesses,
  case: parseCase,
};

/** Each example, with a word of it that reaches the result. */
const EXAMPLES = {
  config: ['refund/pawl.yaml', 'handbook'],
  skill: ['refund/agents/refund/SKILL.md', 'kitchenware'],
  spec: ['release/definitions/editor.md', 'notes'],
  workflow: ['release/definitions/release.json', 'release notes'],
  process: ['claim-process/definitions/claim.bpmn', 'the claim'],
  case: ['claim-case/definitions/claim.cmmn', 'the claim'],
};
const ALL = Object.keys(EXAMPLES);
const XML = ['process', 'case'];
const NOT_XML = ALL.filter((kind) => !XML.includes(kind));

const utf16 = (text) => Buffer.from(`\uFEFF${text.replace('UTF-8', 'UTF-16')}`, 'utf16le');
const latin1 = (text) => Buffer.from(text.replace('the ', 'thé ').replace('The ', 'Thé '), 'latin1');

const SAME = [
  ['a byte order mark', ALL, (text) => `\uFEFF${text}`],
  ['CRLF', ALL, (text) => text.replaceAll('\n', '\r\n')],
  ['CR', ALL, (text) => text.replaceAll('\n', '\r')],
  ['mixed line ends', ALL, (text) => text.replace(/\n(.*\n)/g, '\r\n$1')],
  ['no last line end', ALL, (text) => text.trimEnd()],
  ['blank lines around it', ALL, (text) => `\n \n${text}\n \n`],
  ['spaces at the ends of lines', ALL, (text) => text.replace(/(?<=^---|[\]>{,]|^\w+:.*)$/gm, ' \t')],
  ['tabs', ['workflow', ...XML], (text) => text.replace(/^ +(?=["<])/gm, '\t')],
  ['UTF-16', XML, utf16],
];

const REFUSED = [
  ['UTF-16', NOT_XML, utf16, 'is not UTF-8'],
  ['Latin-1', ALL, latin1, 'is not UTF-8'],
  ['a code fence', ALL, (text) => `\`\`\`text\n${text}\`\`\`\n`, ':1: The file opens with a Markdown code'],
  ['a zero-width space', ALL, (text) => `\u200B${text}`, ':1: This line opens with an invisible'],
  ['no-break spaces', ALL, (text) => text.replaceAll(' ', '\u00A0'), 'holds a no-break space'],
  ['curly quotes', ['workflow', ...XML], (text) => text.replace(/"(.*?)"/g, '“$1”'), 'holds curly quotes'],
  [
    'a name in curly quotes',
    ['config', 'skill'],
    (text) => text.replace(/claude-sonnet-5|support-leads/, '“$&”'),
    'holds curly quotes',
  ],
  ['tabs', ['config'], (text) => text.replace(/^ +/gm, '\t'), 'Replace the tab'],
  ['a last comma', ['workflow'], (text) => text.replace(/\s*}\s*$/, ',\n}'), 'Remove the comma'],
  ['a comment', ['workflow'], (text) => `// Ours\n${text}`, 'Remove the comment'],
  ['nothing in it', XML, () => '', 'the file is empty'],
];

/** Saves the content alone in a folder, and gives what Pawl makes of that folder, as JSON. */
async function read(name, content) {
  const folder = await mkdtemp(join(tmpdir(), 'pawl café (2) '));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, name), content);
  if (/^pawl\./i.test(name)) return JSON.stringify(await loadConfig({}, folder)).replaceAll(folder, '');
  const [{ kind, ref, source }] = await loadDefinitions([folder], [DEFAULTS]);
  return JSON.stringify([ref, await PARSERS[kind](source)]);
}

describe.each(Object.entries(EXAMPLES))('the example %s', async (kind, [path, word]) => {
  const name = basename(path);
  const text = await readFile(new URL(`../../../../examples/${path}`, import.meta.url), 'utf8');
  let original;
  const asSaved = () => (original ??= read(name, text));
  const applying = (forms) => forms.filter(([, kinds]) => kinds.includes(kind));

  it.each(applying(SAME))('is the same with %s', async (_, __, save) => {
    expect(save(text)).not.toBe(text);
    expect(await read(name, save(text))).toBe(await asSaved());
  });

  it.each(applying(REFUSED))('is refused with %s, for that cause', async (_, __, save, cause) => {
    await expect(read(name, save(text))).rejects.toThrow(cause);
  });

  it('keeps accents and other scripts', async () => {
    const foreign = 'Liège-e\u0301-Київ-東京-🫖';
    expect(await read(name, text.replaceAll(word, foreign))).toContain(foreign);
  });

  it('is not passed over with its extension in capitals', async () => {
    const shouted = read(
      name.replace(/\.\w+$/, (extension) => extension.toUpperCase()),
      text,
    );
    // Some file systems find pawl.YAML under the name pawl.yaml.
    const result = await shouted.catch(({ message }) => message);
    expect([
      await asSaved(),
      'Pawl reads pawl.yaml, and found pawl.YAML. Rename it, or name it in PAWL_CONFIG.',
    ]).toContain(result);
  });
});

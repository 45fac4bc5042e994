import { LIMITS, messageOf } from '@pawl/kernel';
import { checkFileSize, type Problem } from '@pawl/schema';
import type { Element } from './element.ts';
import { Findings } from './findings.ts';
import { parseXml, type Metamodel, type Warning } from './parse.ts';
import { EXTENSIONS } from './task-definition.ts';

export type Read =
  | { readonly ok: true; readonly root: Element; readonly findings: Findings }
  | { readonly ok: false; readonly problems: Problem[] };

/** Comments and character data, or else the start of a declaration or a tag. */
const MARKUP = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<!|<\/|<[^?]|\/>/g;
const TAG = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<(?:[^<>"']|"[^<"]*"|'[^<']*')*>/g;
const ATTRIBUTE = /(?<!\s)(\s*)=(\s*)("[^"]*"|'[^']*')/g;
const NAMESPACE = /\sxmlns:([\w.-]+)\s*=\s*["']([^"'<]*)/g;
/** A diagram changes nothing that runs. */
const DIAGRAM = /^(bpmndi|cmmndi|dc|di):/;

/** Reads a model. What the parser passes over becomes a problem, since it may be something that should run. */
export async function readXml(source: string, metamodel: Metamodel): Promise<Read> {
  const refusal = checkFileSize(source) ?? findEarlyProblem(source);
  if (refusal) return { ok: false, problems: [refusal] };
  try {
    const { root, warnings } = await parseXml(withoutSpaceAroundEquals(source.trimStart()), metamodel);
    const findings = new Findings(source);
    const skipped = linesBefore(source, source.length - source.trimStart().length) - 1;
    for (const { message, element } of warnings) {
      if (DIAGRAM.test(element?.$type ?? '')) continue;
      if (element) findings.refuse(element, `${message}.`);
      else findings.add(problemIn(message, skipped));
    }
    return root ? { ok: true, root, findings } : { ok: false, problems: findings.problems };
  } catch (error) {
    const [first] = (error as { warnings?: Warning[] }).warnings ?? [];
    return { ok: false, problems: [problemIn(first?.message ?? messageOf(error), 0)] };
  }
}

/** XML allows space around an attribute's `=`, and the parser does not. It moves behind the value, so lines keep their numbers. */
function withoutSpaceAroundEquals(source: string): string {
  return source.replace(TAG, (tag) => (tag.startsWith('<!') ? tag : tag.replace(ATTRIBUTE, '=$3$1$2')));
}

function findEarlyProblem(source: string): Problem | undefined {
  if (source.trim() === '') return { message: 'The XML cannot be read: the file is empty.' };
  for (const { 1: prefix, 2: uri = '', index } of source.matchAll(NAMESPACE)) {
    const isMeantAsOurs = prefix === 'pawl' || uri.includes('kirto.dev/spec/flow');
    if (!isMeantAsOurs || Object.values<string>(EXTENSIONS).includes(uri)) continue;
    const message = `Pawl would pass over everything in the namespace ${JSON.stringify(uri.slice(0, 200))}. Its own are ${Object.values(EXTENSIONS).join(' and ')}.`;
    return { line: linesBefore(source, index), message };
  }
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(MARKUP)) {
    const refuse = (message: string): Problem => ({ line: linesBefore(source, index), message });
    if (token === '<!')
      return refuse('A model may have no DOCTYPE and declare no entity. Remove the declaration.');
    if (token.length === 2) depth += token.includes('/') ? -1 : 1;
    if (depth > LIMITS.nesting) return refuse(`Elements nest deeper than ${LIMITS.nesting} levels.`);
  }
  return undefined;
}

/** moddle puts the place, counted from 0, into the message. */
function problemIn(message: string, skipped: number): Problem {
  const line = /\n\tline: (\d+)/.exec(message)?.[1];
  const words = message
    .replace(/\n\t(line|column): \d+/g, '')
    .replace('\n\tnested error:', ':')
    .slice(0, 300);
  return {
    line: line === undefined ? undefined : Number(line) + 1 + skipped,
    message: `The XML cannot be read: ${words}.`,
  };
}

function linesBefore(source: string, index: number): number {
  return source.slice(0, index).split('\n').length;
}

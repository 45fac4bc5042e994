import { parse, type MemberNode, type StringNode, type ValueNode } from '@humanwhocodes/momoa';
import { LIMITS, messageOf, nestsDeeperThan, type Json } from '@pawl/kernel';
import type { Path } from '../issues.ts';
import { excerpt, MAX_PROBLEMS, type Problem } from '../problem.ts';
import { checkFileSize, normalizeSource, type Locate } from '../yaml/read.ts';
import { describeFlaw, inspectJson } from './exact.ts';

const TOO_DEEP = { message: `The JSON nests deeper than ${LIMITS.nesting} levels.` };

/** Reads a JSON file. Unlike `JSON.parse`, it says where a fault is, and refuses what it would change. */
export function readJson(
  file: string,
): { ok: true; value: Json; locate: Locate } | { ok: false; problems: Problem[] } {
  const oversized = checkFileSize(file);
  if (oversized) return { ok: false, problems: [oversized] };

  const source = normalizeSource(file);
  try {
    const { body } = parse(source, { mode: 'json' });
    const { value, flaws } = inspectJson(source);
    if (nestsDeeperThan(value, LIMITS.nesting)) return { ok: false, problems: [TOO_DEEP] };
    const problems = flaws
      .slice(0, MAX_PROBLEMS)
      .map((flaw) => ({ ...placeOf(source, flaw.offset), message: describeFlaw(flaw) }));
    if (problems.length > 0) return { ok: false, problems };
    return { ok: true, value, locate: (path) => locate(body, path) };
  } catch (error) {
    if (error instanceof RangeError) return { ok: false, problems: [TOO_DEEP] };
    const { line, column, offset = 0 } = error as Problem & { offset?: number };
    const why = habitAt(source, offset) ?? excerpt(messageOf(error).replace(/ \(\d+:\d+\)$/, ''), 200);
    return { ok: false, problems: [{ line, column, message: `This is not JSON. ${why}` }] };
  }
}

/** What JavaScript allows and JSON does not. */
function habitAt(source: string, offset: number): string | undefined {
  const rest = source.slice(offset);
  if (/^\/[/*]/.test(rest)) return 'Remove the comment.';
  const endsOnComma = /^[\]}]/.test(rest) && source.slice(0, offset).trimEnd().endsWith(',');
  return endsOnComma ? 'Remove the comma after the last item.' : undefined;
}

function placeOf(source: string, offset: number): ReturnType<Locate> {
  const before = source.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

function locate(root: ValueNode, path: Path): ReturnType<Locate> {
  let found: Pick<MemberNode, 'loc' | 'value'> = { loc: root.loc, value: root };
  for (const step of path) {
    const { value } = found;
    const next =
      value.type === 'Object'
        ? value.members.find((member) => keyOf(member) === step)
        : value.type === 'Array' && value.elements[Number(step)];
    if (!next) break;
    found = next;
  }
  return { line: found.loc.start.line, column: found.loc.start.column };
}

function keyOf({ name }: MemberNode): string {
  return (name as StringNode).value;
}

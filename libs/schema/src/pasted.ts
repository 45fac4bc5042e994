import type { Problem } from './problem.ts';
import { normalizeSource } from './yaml/read.ts';

/** What a chat, a web page or a word processor leaves in a file's syntax. A parser names only the symptom. */
const TRACES = [
  {
    pattern: /^\s*```/,
    message: 'The file opens with a Markdown code fence. Remove its lines of ```.',
  },
  {
    pattern: /^[\u200B\u2060]/m,
    message: 'This line opens with an invisible character. Remove it.',
  },
  {
    pattern: /(?:^ *|[\w"]:|<[\w:]{1,40})\u00A0/m,
    message: 'This line holds a no-break space (U+00A0). Replace it with a plain space.',
  },
  {
    pattern: /\w=[“”„]|^[ \t{]*[“„][\w$]+[”“]:/m,
    message: 'This line holds curly quotes. Replace them with plain ones.',
  },
];

/** The problems of a file that was refused, followed by the traces of pasting that may have caused them. */
export function withPasteTraces(file: string, problems: readonly Problem[]): Problem[] {
  const source = normalizeSource(file);
  const traces = TRACES.flatMap(({ pattern, message }) => {
    const index = source.search(pattern);
    if (index < 0 || problems.some((problem) => problem.message === message)) return [];
    return [{ line: source.slice(0, index).split('\n').length, message }];
  });
  return [...problems, ...traces];
}

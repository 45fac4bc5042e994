import {
  contextSettingsOf,
  historyOf,
  numberMessages,
  RECALL,
  refOf,
  type History,
  type TranscriptMessage,
} from '@pawl/agent';
import {
  filesIn,
  isAgentRun,
  PawlError,
  type FilePart,
  type JsonObject,
  type Outcome,
  type Run,
} from '@pawl/kernel';
import type { BaseCore } from '@pawl/runtime';

type RecallCore = Pick<BaseCore, 'transcripts'>;

/** A page takes about an eighth of the agent's window, within these bounds. */
const PAGE_CHARS = { least: 300, usual: 8000, most: 32_000, perWindowToken: 3 / 8 };
const EXCERPT_CHARS = 240;
const LEAD_CHARS = 60;
/** What a match takes of a page, with its ref and its offset. */
const MATCH_CHARS = EXCERPT_CHARS + 60;

/** A prompt, a turn or one result, whole. */
interface Passage {
  readonly ref: string;
  readonly from: 'user' | 'assistant' | 'tool';
  readonly text: string;
  readonly files?: readonly FilePart[];
  /** A result of `pawl:recall`, which only repeats other passages. */
  readonly isRecalled?: boolean;
}

/** Answers `pawl:recall`: reads one passage of the run's uncompacted conversation, or searches all of them. */
export async function recall(core: RecallCore, run: Run, args: JsonObject): Promise<Outcome> {
  if (!isAgentRun(run.start.type))
    return failure('TOOL_NOT_ALLOWED', `Only an agent may call ${RECALL.name}.`);
  const { ref = '', query = '', offset = 0 } = args as { ref?: string; query?: string; offset?: number };
  const words = query.split(/\s+/).filter(Boolean);
  if (ref === '' && words.length === 0)
    return failure('TOOL_INVALID_ARGUMENTS', 'Give a query to search for, or a ref to read.');

  const { contextTokens } = contextSettingsOf(run);
  const { least, usual, most, perWindowToken } = PAGE_CHARS;
  const chars = contextTokens
    ? Math.floor(Math.min(Math.max(contextTokens * perWindowToken, least), most))
    : usual;
  try {
    if (ref === '') return await search(passagesOf(core, run), words, offset, chars);
    for await (const passage of passagesOf(core, run)) {
      if (passage.ref === ref)
        return words.length > 0
          ? await search([passage], words, offset, chars)
          : read(passage, offset, chars);
    }
    return failure(
      'TOOL_INVALID_ARGUMENTS',
      `Nothing is kept under the ref ${JSON.stringify(ref)}. Search instead.`,
    );
  } catch (error) {
    if (!(error instanceof PawlError) || error.code !== 'RUN_NOT_FOUND') throw error;
    return { ok: false, error: error.failure };
  }
}

/** The files come with the first page. */
function read({ ref, from, text, files = [] }: Passage, offset: number, chars: number): Outcome {
  const [start, end] = [boundaryAt(text, offset), boundaryAt(text, offset + chars)];
  const nextOffset = end < text.length ? end : undefined;
  const page = { ref, from, length: text.length, nextOffset, text: text.slice(start, end) };
  const hasFiles = offset === 0 && files.length > 0;
  return { ok: true, value: hasFiles ? [{ type: 'text', text: JSON.stringify(page) }, ...files] : page };
}

/** `offset` counts matches, of which the latest passage's come first. */
async function search(
  passages: AsyncIterable<Passage> | Iterable<Passage>,
  words: readonly string[],
  offset: number,
  chars: number,
): Promise<Outcome> {
  const matches: JsonObject[] = [];
  let seen = 0;
  for await (const { ref, from, text, isRecalled } of passages) {
    for (const at of isRecalled ? [] : placesOf(words, text)) {
      if (seen++ < offset) continue;
      if ((matches.length + 1) * MATCH_CHARS > chars)
        return { ok: true, value: { matches, nextOffset: seen - 1 } };
      const start = boundaryAt(text, Math.max(at - LEAD_CHARS, 0));
      matches.push({
        ref,
        from,
        offset: start,
        text: text.slice(start, boundaryAt(text, start + EXCERPT_CHARS)),
      });
    }
  }
  return { ok: true, value: { matches } };
}

/** In a text that has all the words: where the whole phrase stands, or else the longest word. */
function* placesOf(words: readonly string[], text: string): Generator<number> {
  const haystack = lowerCase(text);
  const needles = words.map(lowerCase);
  if (!needles.every((needle) => haystack.includes(needle))) return;
  const phrase = needles.join(' ');
  const needle = haystack.includes(phrase) ? phrase : needles.reduce((a, b) => (b.length > a.length ? b : a));
  const step = EXCERPT_CHARS - LEAD_CHARS;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + step)) yield at;
}

/** Keeps every offset: the dotted capital I is the one letter whose lower case is longer. */
function lowerCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}

/** Never inside a surrogate pair. */
function boundaryAt(text: string, index: number): number {
  return /[\uDC00-\uDFFF]/.test(text.charAt(index)) ? index - 1 : index;
}

/** Latest first, so that only as many runs are loaded as the answer needs. */
async function* passagesOf({ transcripts }: RecallCore, run: Run): AsyncGenerator<Passage> {
  const own = historyOf(run);
  const prelude = numberMessages(own.prelude);
  let first =
    own.promptNumber ??
    (numberMessages([...prelude, ...(await transcripts.before(run))]).at(-1)?.number ?? 0) + 1;
  yield* passagesOfRun(own, first);
  yield* prelude.flatMap(({ number }, index) => passagesAt(prelude, index, number)).reverse();
  for await (const earlier of transcripts.earlierRuns(run)) {
    const history = historyOf(earlier);
    first -= history.messages.length;
    yield* passagesOfRun(history, first);
  }
}

function passagesOfRun(history: History, first: number): Passage[] {
  const { messages } = history;
  return messages.flatMap((_, index) => passagesAt(messages, index, first + index, history)).reverse();
}

function passagesAt(
  messages: readonly TranscriptMessage[],
  index: number,
  number: number,
  history?: History,
): Passage[] {
  const [turn, message] = [messages[index - 1], messages[index]];
  switch (message?.role) {
    case 'user': {
      const files = filesIn(message);
      return message.digest ? [] : [{ ref: refOf(number), from: 'user', text: message.text, files }];
    }
    case 'assistant': {
      const { text, calls } = message.response;
      const made = calls.filter(({ name }) => !isRecall(name)).map((call) => JSON.stringify(call));
      return [{ ref: refOf(number), from: 'assistant', text: [text, ...made].filter(Boolean).join('\n') }];
    }
    case 'tool':
      return message.results.map(({ content, files }, position) => ({
        ref: refOf(number, position),
        from: 'tool',
        text: history?.uncut(index, position) ?? content,
        files,
        isRecalled: turn?.role === 'assistant' && isRecall(turn.response.calls[position]?.name),
      }));
    default:
      return [];
  }
}

function isRecall(name: string | undefined): boolean {
  return name === RECALL.alias || name === RECALL.name;
}

function failure(code: string, message: string): Outcome {
  return { ok: false, error: { code, message } };
}

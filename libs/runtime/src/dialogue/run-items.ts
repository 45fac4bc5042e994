import { whereJoinedAreRead, type AgentEvent } from '@pawl/agent';
import {
  childId,
  effectKey,
  isEnding,
  starterQuestionOf,
  type Ending,
  type Entry,
  type HistoryEvent,
  type KernelEvent,
  type Prompt,
} from '@pawl/kernel';
import { numbered, type Runs } from '../runs/runs.ts';
import type { ConversationItem } from './item.ts';
import { callsByTurn } from './turn-calls.ts';

type Journals = Pick<Runs, 'entries' | 'shown'>;
type RunEvent = (KernelEvent | AgentEvent) & Pick<HistoryEvent, 'seq' | 'at'>;

export interface RunItem {
  /** The `seq` of its event. Before that of a descendant's come those of the events that started the descendant. */
  readonly path: readonly number[];
  readonly item: ConversationItem;
}

export interface RunItems {
  /** In the order of their paths. The first is the run's own prompt. */
  readonly items: readonly RunItem[];
  /** The other runs whose messages it or a descendant has taken, the skipped ones included. */
  readonly taken: ReadonlySet<string>;
}

/** What was said in one run of a conversation. Nothing if the run is gone, or its id now belongs to another. */
export async function readRunItems(runs: Journals, runId: string, conversationId: string): Promise<RunItems> {
  const entries = await runs.entries(runId);
  const events = eventsOf(entries);
  const [first] = events;
  if (first?.type !== 'run.started' || first.data.start.conversationId !== conversationId)
    return { items: [], taken: new Set() };

  const showsTurns = (await runs.shown(runId, events as HistoryEvent[])).length === events.length;
  const items = [
    ...ownItems(runId, events, entries, showsTurns),
    ...(await questionItems(runs, runId, runId, events)),
  ];
  const taken = [
    ...events.flatMap(({ type, data }) => (type === 'message.skipped' ? data.runId : [])),
    ...items.flatMap(({ item }) => (item.answeredBy === undefined ? [] : item.runId)),
  ];
  return { items: items.sort((a, b) => comparePaths(a.path, b.path)), taken: new Set(taken) };
}

export function comparePaths(a: readonly number[], b: readonly number[]): number {
  const differing = a.findIndex((step, index) => step !== b[index]);
  return differing < 0 ? a.length - b.length : (a[differing] ?? 0) - (b[differing] ?? -Infinity);
}

function eventsOf(entries: readonly Entry[]): RunEvent[] {
  let counted = 0;
  return entries.flatMap(({ snapshot, events, at }) => {
    const before = snapshot?.seq ?? counted;
    counted = before + events.length;
    return numbered(events, at, before) as RunEvent[];
  });
}

/** The messages, the turns and the ending. Where turns are hidden, their calls and the run's answer still show. */
function ownItems(runId: string, events: RunEvent[], entries: Entry[], showsTurns: boolean): RunItem[] {
  const calls = callsByTurn(entries);
  const isMerged = events.some(({ type }) => type === 'run.merged');
  const interruptedBy = events.find((event) => event.type === 'run.interrupted')?.data.runId;

  const itemOf = (event: RunEvent): ConversationItem | undefined => {
    const { seq, at } = event;
    const common = { id: `${runId}.${seq}`, runId, at };
    switch (event.type) {
      case 'run.started': {
        const { input, startedBy } = event.data.start;
        return { id: runId, runId, ...userContent(input.prompt as Prompt), at, by: startedBy };
      }
      case 'message.joined': {
        const { runId: sender, prompt, by } = event.data;
        return { id: sender, runId: sender, ...userContent(prompt), at, by, answeredBy: runId };
      }
      case 'agent.turn': {
        const text = showsTurns ? event.data.response.text : '';
        const made = calls.get(event.data.turn) ?? [];
        if (made.length > 0) return { ...common, role: 'assistant', text, calls: made };
        return text === '' ? undefined : { ...common, role: 'assistant', text };
      }
      case 'run.completed':
        return showsTurns
          ? undefined
          : { ...common, role: 'assistant', text: event.data.output.text as string };
      case 'run.failed':
      case 'run.cancelled':
        return isMerged ? undefined : { ...common, role: 'system', ...describeEnding(event, interruptedBy) };
      default:
        return undefined;
    }
  };
  const joined = joinedPaths(events);
  return events.flatMap((event) => {
    const item = itemOf(event);
    return item ? { path: joined.get(event.seq) ?? [event.seq], item } : [];
  });
}

/**
 * A message that joined the run stands where the model read it, so a turn always follows the message that it answers.
 * Until then it stands last, before any ending. Its path goes on with its own `seq`, which is also its key here.
 */
function joinedPaths(events: RunEvent[]): Map<number, number[]> {
  const paths = new Map<number, number[]>();
  let unread: number[] = [];
  const readsJoined = whereJoinedAreRead();
  const placeAfter = (seq: number): void => {
    for (const own of unread) paths.set(own, [seq, own]);
    unread = [];
  };
  for (const event of events) {
    if (event.type === 'message.joined') unread.push(event.seq);
    if (readsJoined(event)) placeAfter(event.seq);
  }
  placeAfter(events.findLast((event) => !isEnding(event))?.seq ?? 0);
  return paths;
}

/** The questions that a run and its descendants have put to the starter, and the answers. */
async function questionItems(
  runs: Journals,
  rootId: string,
  runId: string,
  events: RunEvent[],
): Promise<RunItem[]> {
  const closed = new Set(
    events.flatMap(({ type, data }) =>
      type === 'task.decided' || type === 'task.expired' || type === 'effect.cancelled' ? data.id : [],
    ),
  );
  const asked = new Set<string>();
  const items: RunItem[] = [];
  for (const [index, { type, data, seq, at }] of events.entries()) {
    const common = { id: `${runId}.${seq}`, runId: rootId, at };
    const put = type === 'task.opened' && starterQuestionOf(data.question);
    if (put) {
      asked.add(data.id);
      const { text, options } = put;
      const question = {
        taskId: effectKey(runId, data.id),
        open: !closed.has(data.id),
        options: options.length > 0 ? options : undefined,
      };
      items.push({ path: [seq], item: { ...common, role: 'assistant', text, question } });
    }
    if (type === 'task.decided' && data.verdict === 'replied' && asked.has(data.id)) {
      const before = events[index - 1];
      const sender = before?.type === 'message.replied' ? before.data.runId : undefined;
      const origin = sender === undefined ? {} : { id: sender, runId: sender, answeredBy: rootId };
      const answer = {
        ...userContent(data.value as Prompt),
        by: data.by,
        replyTo: effectKey(runId, data.id),
      };
      items.push({ path: [seq], item: { ...common, ...origin, ...answer } });
    }
    if (type === 'child.started') {
      const child = childId(runId, data.id);
      const below = await questionItems(runs, rootId, child, eventsOf(await runs.entries(child)));
      for (const { path, item } of below) items.push({ path: [seq, ...path], item });
    }
  }
  return items;
}

function userContent(prompt: Prompt): Pick<ConversationItem, 'role' | 'text' | 'files'> {
  if (typeof prompt === 'string') return { role: 'user', text: prompt };
  const text = prompt.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  const files = prompt.filter((part) => part.type === 'file');
  return { role: 'user', text, files: files.length > 0 ? files : undefined };
}

function describeEnding(
  { type, data }: Exclude<Ending, { type: 'run.completed' }>,
  interruptedBy: string | undefined,
): Pick<ConversationItem, 'text' | 'by' | 'ending'> {
  if (type === 'run.failed')
    return { text: `The run failed: ${data.error.message}`, ending: { status: 'failed', error: data.error } };
  const text = interruptedBy === undefined ? 'The run was cancelled.' : 'A new message interrupted the run.';
  return { text, by: data.by, ending: { status: 'cancelled', interruptedBy } };
}

import { departures, type ConversationState, type Member } from '../runs/conversation-state.ts';
import type { Cursor, Position } from './cursor.ts';
import type { ConversationItem } from './item.ts';
import { comparePaths, type RunItem, type RunItems } from './run-items.ts';

/** A run's prompt is in its first event. */
const PROMPT_SEQ = 1;

interface Listed extends Member {
  /** A `withdrawn` run left without its turn. */
  readonly status: 'done' | 'current' | 'waiting' | 'withdrawn';
}

interface Step {
  readonly item: ConversationItem;
  /** Goes on after the item. */
  readonly cursor: Cursor;
}

/**
 * The items beyond a cursor, in its direction. It reads a run only when it comes to it.
 * A message that one page gave while it waited in line is not given again where it has moved to.
 */
export async function* walkConversation(
  state: ConversationState,
  read: (runId: string) => Promise<RunItems>,
  start: Cursor,
): AsyncGenerator<Step> {
  const direction = start.from === 'start' ? 1 : -1;
  const isBeyond = (position: Position, mark: Position | undefined): boolean =>
    mark === undefined || direction * comparePaths(position, mark) > 0;
  const members = listedMembers(state);
  const current = members.find(({ status }) => status === 'current');
  let ofCurrent: Promise<RunItems> | undefined;
  const readCurrent = ({ runId }: Member): Promise<RunItems> => (ofCurrent ??= read(runId));

  /** A run behind the current one is shown as the state has it, even if its turn has come since. */
  async function itemsOf(member: Listed): Promise<readonly RunItem[]> {
    if (member === current) return (await readCurrent(current)).items;
    if (current && member.place > current.place && (await readCurrent(current)).taken.has(member.runId))
      return [];
    const { items } = await read(member.runId);
    if (member.status !== 'waiting') return items;
    return items.slice(0, 1).map(({ path, item }) => ({ path, item: { ...item, waiting: true } }));
  }

  let cursor = start;
  const [firstPlace] = start.position ?? [];
  const ahead = members.filter(
    ({ place }) => firstPlace === undefined || direction * (place - firstPlace) >= 0,
  );
  for (const member of direction > 0 ? ahead : ahead.reverse()) {
    const isBehind = current !== undefined && member.place > current.place;
    if (isBehind && start.inLine && direction * (member.place - (start.inLine[0] ?? 0)) < 0) continue;
    const items = await itemsOf(member);
    for (const { path, item } of direction > 0 ? items : items.toReversed()) {
      const position = [member.place, ...path];
      if (!isBeyond(position, start.position)) continue;
      const origin = start.inLine && positionInLine(state, member, { path, item });
      if (origin && !isBeyond(origin, start.inLine)) continue;
      // Going forwards, the position stays in the current run, so that what it says next is not passed over.
      if (!isBehind || direction < 0) cursor = { ...cursor, position };
      if (isBehind) cursor = { ...cursor, inLine: position };
      yield { item, cursor };
    }
  }
}

/** The runs that may have items of their own, in the order in which they joined. */
function listedMembers(state: ConversationState): Listed[] {
  const departed = departures(state);
  const merged = new Set(departed.flatMap((run) => run.merged ?? []));
  const members: Listed[] = [
    ...departed.flatMap(({ runId, place, whenBusy, tookTurn }) =>
      place === undefined
        ? []
        : { runId, place, whenBusy, status: tookTurn ? ('done' as const) : ('withdrawn' as const) },
    ),
    ...state.line.map((member, index) => ({
      ...member,
      status: index === 0 ? ('current' as const) : ('waiting' as const),
    })),
  ];
  const isSkipped = ({ whenBusy, status }: Listed): boolean =>
    whenBusy === 'skip' && (status === 'waiting' || status === 'withdrawn');
  return members
    .filter((member) => !merged.has(member.runId) && !isSkipped(member))
    .sort((a, b) => a.place - b.place);
}

/** Where the item was while it stood behind another run. Nothing for one that can never have been shown there. */
function positionInLine(
  state: ConversationState,
  { runId, place, whenBusy, status }: Listed,
  { path, item }: RunItem,
): Position | undefined {
  if (item.answeredBy !== undefined) {
    const sender = [...state.line, ...departures(state)].find((member) => member.runId === item.runId);
    return sender?.place === undefined ? undefined : [sender.place, PROMPT_SEQ];
  }
  const isPrompt = item.id === runId && whenBusy !== 'skip';
  return isPrompt || status === 'withdrawn' ? [place, ...path] : undefined;
}

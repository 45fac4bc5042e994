import { isDeepStrictEqual } from 'node:util';
import type { RunView } from '@pawl/kernel';
import { CHAT_AGENTS, idsIn, lineOf, SCRIPT, WINDOW_TOKENS } from '../chats.ts';
import type { Evidence } from './evidence.ts';
import { counted, forbidden, type Finding } from './finding.ts';
import type { ChatRequest, Ledger } from './ledger.ts';

/** Compares what the customers sent with what the model was shown, and with how their runs ended. */
export function auditChats(
  ledger: Ledger,
  { runs, results, histories }: Pick<Evidence, 'runs' | 'results' | 'histories'>,
): Finding[] {
  const ids = [...ledger.messages.keys()];
  const turns = ledger.chatRequests.filter(({ isSummary }) => !isSummary);
  const heard = ledger.chatRequests.map(({ messages }) => idsIn(messages));
  const isHeard = (id: string): boolean => heard.some((shown) => shown.includes(id));
  const takerOf = (id: string): RunView | undefined => runs.get(runs.get(id)?.answeredBy ?? '');
  const isSkipped = (id: string): boolean => lineOf(id)?.whenBusy === 'skip' && takerOf(id) !== undefined;
  const withEvent = (wanted: string): string[] =>
    ids.flatMap((id) => (histories.get(id) ?? []).filter(({ type }) => type === wanted).map(() => id));
  const isSized = (id: string): boolean => id.startsWith(CHAT_AGENTS.sized);

  const endedWrongly = (id: string): boolean => {
    const [run, taker] = [runs.get(id), takerOf(id)];
    if (taker) return !isDeepStrictEqual([run?.status, run?.output], [taker.status, taker.output]);
    const mayBeInterrupted = SCRIPT[(lineOf(id)?.place ?? 0) + 1]?.whenBusy === 'interrupt';
    return run?.status !== 'completed' && !(mayBeInterrupted && run?.status === 'cancelled');
  };
  const wasTakenLate = (id: string): boolean =>
    Date.parse(takerOf(id)?.endedAt ?? '') < (ledger.messages.get(id) ?? 0);
  const wentOn = (id: string): boolean => {
    const types = (histories.get(id) ?? []).map(({ type }) => type);
    return types.slice(types.indexOf('run.interrupted')).some((type) => type.endsWith('.requested'));
  };

  return [
    counted('messages of conversations', ids),
    counted('messages that joined a run', withEvent('message.joined')),
    counted('messages that were skipped', ids.filter(isSkipped)),
    counted('messages that interrupted a run', withEvent('run.interrupted')),
    counted('messages that answered a question', withEvent('message.replied')),
    counted('compactions by contextTokens', withEvent('agent.compacted').filter(isSized)),
    counted(
      'compactions after a refusal',
      withEvent('agent.compacted').filter((id) => !isSized(id)),
    ),
    forbidden('messages with an unexpected ending', ids.filter(endedWrongly)),
    forbidden(
      'results of messages missing or different on PAWL_RESULTS',
      results ? ids.filter((id) => !isDeepStrictEqual(results.get(id), runs.get(id))) : [],
    ),
    forbidden(
      'messages lost',
      ids.filter((id) => !isSkipped(id) && !isHeard(id)),
    ),
    forbidden('messages heard twice, or though skipped', [
      ...new Set(heard.flatMap((shown) => shown.filter((id, at) => shown.indexOf(id) < at || isSkipped(id)))),
    ]),
    forbidden('messages taken by a run that had ended', ids.filter(wasTakenLate)),
    forbidden('runs that began a call after their interruption', withEvent('run.interrupted').filter(wentOn)),
    forbidden('calls cut off by an interruption', turns.filter(tellsOfUnknownOutcome).map(latestIn)),
    forbidden(
      'questions with two answers',
      ids.filter((id) => answersTo(id, turns).size > 1),
    ),
    forbidden(
      'requests that lack a call which took effect',
      turns.flatMap((turn) => untoldCalls(turn, ledger)),
    ),
    forbidden(
      'requests past contextTokens',
      turns
        .filter(({ tokens }) => tokens > WINDOW_TOKENS)
        .map(latestIn)
        .filter(isSized),
    ),
  ];
}

function latestIn({ messages }: ChatRequest): string {
  return idsIn(messages).at(-1) ?? '';
}

function tellsOfUnknownOutcome({ messages }: ChatRequest): boolean {
  return JSON.stringify(messages).includes('TOOL_OUTCOME_UNKNOWN');
}

function answersTo(question: string, turns: readonly ChatRequest[]): Set<string> {
  return new Set(
    turns.flatMap(({ messages }) =>
      messages.flatMap((message, index) => {
        const next = messages[index + 1];
        const asks = message.role === 'assistant' && message.calls[0]?.args.question === question;
        return asks && next?.role === 'tool' ? next.results.map(({ content }) => content) : [];
      }),
    ),
  );
}

/**
 * A message that is sent once all before it have ended comes after all their calls. A call is named after the
 * message that it is for, and quoting adds only backslashes to its arguments.
 */
function untoldCalls(turn: ChatRequest, { executions }: Ledger): string[] {
  const { chatId, place = 0 } = lineOf(latestIn(turn)) ?? {};
  const settled = SCRIPT.findLastIndex(({ after }, index) => after === 'all' && index <= place);
  const shown = JSON.stringify(turn.messages).replaceAll('\\', '');
  return [...executions.keys()]
    .filter((call) => {
      const line = lineOf(call.replace(/\/.*/, ''));
      return line !== undefined && line.chatId === chatId && line.place < settled;
    })
    .filter((call) => !shown.includes(JSON.stringify({ call })))
    .map((call) => `${call}, at ${latestIn(turn)}`);
}

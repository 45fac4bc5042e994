import { LEASE_SECONDS } from '../deployment/site.ts';
import { toolOf } from '../scenarios.ts';
import type { Evidence } from './evidence.ts';
import { counted, forbidden, tolerated, type Finding } from './finding.ts';
import type { Answer, Execution, Ledger, Pause } from './ledger.ts';

/** Compares the requests that reached the outside with the results in the journal. */
export function auditCalls(ledger: Ledger, { recordedAt }: Pick<Evidence, 'recordedAt'>): Finding[] {
  const calls = [...ledger.executions];
  const executions = calls.flatMap(([, made]) => made);
  const answers = [...ledger.answers.values()];
  const answered = (call: string, kind: Answer['kind'], action: Answer['action']): Answer[] =>
    answers.filter((answer) => answer.call === call && answer.kind === kind && answer.action === action);
  const callsWhere = (test: (call: string, made: readonly Execution[]) => boolean): string[] =>
    calls.filter(([call, made]) => test(call, made)).map(([call]) => call);

  const recorded = ({ call }: Execution): number => recordedAt.get(call) ?? Infinity;
  const late = executions.filter((execution) => execution.at > recorded(execution));
  const wasOvertaken = (execution: Execution): boolean =>
    ledger.pauses.some((pause) => explains(pause, execution, recorded(execution)));
  const describe = (execution: Execution): string =>
    `${execution.call} by ${execution.by}, ${execution.at - recorded(execution)} ms after its result`;

  return [
    counted('calls made', [...ledger.executions.keys()]),
    counted('retries after a scripted failure', callsIn(executions.filter(({ failed }) => failed))),
    counted(
      'repeats in all',
      callsIn(calls.flatMap(([, made]) => made.filter(({ failed }) => !failed).slice(1))),
    ),
    forbidden(
      'calls repeated with another key',
      callsWhere((_, made) => new Set(made.map(({ key }) => key)).size > 1),
    ),
    forbidden('recorded calls repeated', late.filter((execution) => !wasOvertaken(execution)).map(describe)),
    tolerated('late calls by a worker paused past its lease', late.filter(wasOvertaken).map(describe)),
    forbidden(
      'results of calls that nobody made',
      [...recordedAt.keys()].filter(
        (call) => !ledger.executions.has(call) && answered(call, 'unknown-outcome', 'reply').length === 0,
      ),
    ),
    forbidden(
      'gated calls made before an approval',
      callsWhere(
        (call, made) =>
          toolOf(call) === 'shop:ship' &&
          made.some(({ at }) => !answered(call, 'approval', 'approve').some((answer) => answer.at <= at)),
      ),
    ),
    counted('unrepeatable calls', callsWhere(mustNotRepeat)),
    counted(
      'unknown outcomes put to a person',
      callsIn(answers.filter(({ kind }) => kind === 'unknown-outcome')),
    ),
    forbidden(
      'unrepeatable calls repeated unasked',
      callsWhere(
        (call, made) =>
          mustNotRepeat(call) && made.length > 1 + answered(call, 'unknown-outcome', 'approve').length,
      ),
    ),
  ];
}

/**
 * No check can stop a worker that is frozen between that check and its request. So a late request is excused if its
 * process was paused past its lease before the result was recorded, and it came within two leases of waking.
 */
function explains({ process, from, to }: Pause, { by, at }: Execution, recordedAt: number): boolean {
  const lease = LEASE_SECONDS * 1000;
  return process === by && to - from > lease && from <= recordedAt && at <= to + 2 * lease;
}

function callsIn(notes: readonly { readonly call: string }[]): string[] {
  return notes.map(({ call }) => call);
}

/** `shop:pay` says so itself, and a gate covers `shop:ship`. */
function mustNotRepeat(call: string): boolean {
  return toolOf(call) === 'shop:pay' || toolOf(call) === 'shop:ship';
}

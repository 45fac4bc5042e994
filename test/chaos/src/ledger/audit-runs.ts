import { isDeepStrictEqual } from 'node:util';
import type { RunView } from '@pawl/kernel';
import { trailIn } from '@pawl/random-definitions';
import { lineOf } from '../chats.ts';
import { expectedEnding } from '../scenarios.ts';
import type { Evidence } from './evidence.ts';
import { counted, forbidden, type Finding } from './finding.ts';
import type { Ledger } from './ledger.ts';

/** Checks that every accepted run ended as its script says, and left nothing behind. */
export function auditRuns(ledger: Ledger, evidence: Evidence): Finding[] {
  const { runs, results } = evidence;
  const accepted = [...ledger.accepted];
  const ended = accepted.flatMap((id) => runs.get(id) ?? []).filter(({ endedAt }) => endedAt !== undefined);
  const children = [...runs.values()].filter(({ parentId }) => parentId !== undefined);
  const wrong = ended.filter((run) => endingOf(run) !== expectedEnding(run.id));
  const unpublished = ended.filter((run) => !isDeepStrictEqual(results?.get(run.id), run));
  return [
    counted('runs accepted', accepted),
    counted('random graphs among them', idsOf(ended.filter(({ type }) => type === 'workflow:run'))),
    counted('random processes among them', idsOf(ended.filter(({ type }) => type === 'process:start'))),
    counted('random cases among them', idsOf(ended.filter(({ type }) => type === 'case:start'))),
    counted('child runs', idsOf(children)),
    forbidden(
      'runs lost',
      [...accepted, ...ledger.messages.keys(), ...idsOf(children)].filter(
        (id) => runs.get(id)?.endedAt === undefined,
      ),
    ),
    forbidden(
      'runs with an unexpected ending',
      wrong.map((run) => `${run.id}: ${JSON.stringify(endingOf(run))}`),
    ),
    ...(results ? [forbidden('results missing or different on PAWL_RESULTS', idsOf(unpublished))] : []),
    forbidden('runs missing or wrong in the list', misListed(evidence)),
    forbidden('tasks left', evidence.listedTasks),
    forbidden('jobs, unacknowledged entries, timers and dead letters left', evidence.leftovers),
    forbidden('processes that ended by themselves', ledger.crashes),
  ];
}

function misListed({ runs, listedRuns }: Evidence): string[] {
  const listed = new Map(listedRuns.map(({ id, status }) => [id, status]));
  // Lists leave out a start that was joined or skipped.
  const isLeftOut = (id: string): boolean =>
    runs.get(id)?.answeredBy !== undefined && ['join', 'skip'].includes(lineOf(id)?.whenBusy ?? '');
  return [...new Set([...runs.keys(), ...listed.keys()])].filter(
    (id) => listed.get(id) !== (isLeftOut(id) ? undefined : runs.get(id)?.status),
  );
}

function endingOf({ error, output, status }: RunView): unknown {
  return error?.code ?? output?.text ?? (output ? (trailIn(output.result) as string[]).join('') : status);
}

function idsOf(runs: readonly RunView[]): string[] {
  return runs.map(({ id }) => id);
}

import { childId, type Failure } from '@pawl/kernel';
import { TOOL_ERROR } from '../workload/outside.ts';
import { answerOf, resultOf, type Script, type Step } from '../workload/scripts.ts';
import { suppliedResult } from '../workload/staff.ts';
import type { ScriptedEvidence } from './evidence.ts';
import type { History } from './history.ts';

/** Each agent is judged by its script, by what people did, and by how its children ended, which are judged in turn. */
export function* outcomesFollowScripts(evidence: ScriptedEvidence): Iterable<string> {
  for (const history of evidence.chronicle.all.filter(({ isAgent }) => isAgent)) {
    const { id, run, label } = history;
    const script = evidence.plan.scripts.script(label);
    if (run.end?.type === 'run.completed') {
      const results = script.turns
        .flat()
        .map((step) => (step.item === undefined ? expectedResult : resultInCase)(step, history, evidence));
      const expected = script.refuses || script.misspelt ? 'a failure' : answerOf(script, results);
      const text = run.end.data.output.text as string;
      if (text !== expected)
        yield `${id} answered ${text.trim()}, and its script implies ${expected.trim()}.`;
    } else if (
      run.end?.type === 'run.failed' &&
      !isJustified(run.end.data.error, script, history, evidence)
    ) {
      yield `${id} failed without cause: ${run.end.data.error.code}: ${run.end.data.error.message}`;
    }
  }
}

export function expectedResult(
  step: Step,
  history: History,
  evidence: ScriptedEvidence,
  effectId = step.effectId ?? '',
): string {
  const closing = history.closing(effectId);
  if (!closing) return 'a call that was never made';
  if (step.child) {
    const end = childOf(history, effectId, evidence)?.run.end;
    if (end?.type === 'run.completed') return end.data.output.text as string;
    return end?.type === 'run.failed' ? end.data.error.code : 'a child that failed or completed';
  }

  const { data: word } =
    history.all('task.decided').findLast(({ data }) => data.id.startsWith(`${effectId}u`)) ?? {};
  if (word?.verdict === 'replied') return suppliedResult(word.comment ?? '');
  if (word?.verdict === 'rejected') return 'TOOL_OUTCOME_UNKNOWN';
  const made = evidence.witness.toolCalls.some(
    ({ label, tick }) => label === step.label && tick < closing.tick,
  );
  if (!made) return 'a call that was never made';
  return step.fails ? TOOL_ERROR : resultOf(step);
}

/** An agent in case mode has its case make each call, exactly once. */
function resultInCase(step: Step, { run }: History, evidence: ScriptedEvidence): string {
  const parent = evidence.chronicle.histories.get(run.start.parent?.runId ?? '');
  const [call, another] =
    parent?.all('tool.requested').filter(({ data }) => data.args.label === step.label) ?? [];
  return parent && call && !another
    ? expectedResult(step, parent, evidence, call.data.id)
    : 'a call that its case did not make exactly once';
}

/** The child whose end a run recorded. A fork may have the end of its origin's child. */
export function childOf(
  history: History,
  effectId: string,
  { chronicle }: ScriptedEvidence,
): History | undefined {
  const closing = history.closing(effectId);
  if (!closing) return undefined;
  const lineage = history.facts.slice(0, history.facts.indexOf(closing) + 1).map(({ author }) => author);
  return [...new Set(lineage.reverse())]
    .flatMap((author) => chronicle.histories.get(childId(author, effectId)) ?? [])
    .find(({ ending }) => ending && ending.tick < closing.tick);
}

function isJustified(
  { code, reason }: Failure,
  script: Script,
  history: History,
  evidence: ScriptedEvidence,
): boolean {
  switch (code) {
    case 'AGENT_SPEC_ERROR':
      return script.misspelt;
    case 'LLM_ERROR':
      return script.refuses && reason === 'refused';
    case 'AGENT_TIMEOUT':
      return (history.ending?.at ?? 0) >= earliestDeadline(history, evidence);
    case 'AGENT_APPROVAL_TIMEOUT':
      return history.all('task.expired').some(({ data, at }) => {
        const opened = history.all('task.opened').find((task) => task.data.id === data.id);
        const agent = evidence.plan.agents.find(({ name }) => opened?.data.groups.includes(name));
        const seconds = agent?.approvalTimeoutSeconds ?? 0;
        return opened !== undefined && seconds > 0 && at >= opened.at + seconds * 1000;
      });
    case 'AGENT_REJECTED':
      return (
        history
          .all('task.decided')
          .some(({ data }) => data.verdict === 'rejected' && !data.id.includes('u')) ||
        history.all('child.failed').some(({ data }) => {
          const end = childOf(history, data.id, evidence)?.run.end;
          return end?.type === 'run.failed' && end.data.error.code === code;
        })
      );
    default:
      return false;
  }
}

/** A run's own counts from its turn in its conversation, or else from its start or its forking. */
function earliestDeadline(history: History, evidence: ScriptedEvidence): number {
  const { deadlineSeconds } = evidence.plan.scripts.script(history.label).agent;
  const from = history.all('run.started', 'run.forked', 'resource.updated').at(-1)?.at ?? Infinity;
  const parent = evidence.chronicle.histories.get(history.run.start.parent?.runId ?? '');
  return Math.min(
    deadlineSeconds > 0 ? from + deadlineSeconds * 1000 : Infinity,
    parent?.isAgent ? earliestDeadline(parent, evidence) : Infinity,
  );
}

import type { Json } from '@pawl/kernel';
import { askedIn, partsOf, trailIn, type Plot } from '@pawl/random-definitions';
import { same } from './answers.ts';
import type { ScriptedEvidence } from './evidence.ts';
import { labelOf, type History } from './history.ts';
import { childOf, expectedResult } from './outcomes.ts';

const NEVER_ASKED = 'something that was not asked for exactly once';

/** No plot can fail. Each leaf leaves one result, in its place, however often its run was interrupted. */
export function* outcomesFollowPlots(evidence: ScriptedEvidence): Iterable<string> {
  for (const history of evidence.chronicle.all.filter(({ isAgent }) => !isAgent)) {
    const { id, run, label } = history;
    if (run.end?.type === 'run.failed') yield `${id} failed: ${run.end.data.error.message}`;
    if (run.end?.type !== 'run.completed') continue;
    const found = trailIn(run.end.data.output.result);
    const expected = partsOf(evidence.plan.plots.named(label)).flatMap((part) =>
      trailOf(part, history, evidence),
    );
    if (!same(found, expected)) yield `${id} gave ${gist(found)}, and its plot implies ${gist(expected)}.`;
  }
}

function trailOf(plot: Plot, history: History, evidence: ScriptedEvidence): Json[] {
  const { kind, name } = plot;
  if (!['call', 'ask', 'agent', 'spawned'].includes(kind))
    return partsOf(plot).flatMap((part) => trailOf(part, history, evidence));

  const [effectId, another] = effectsFor(name, history);
  if (effectId === undefined || another !== undefined) return [NEVER_ASKED];
  if (kind === 'call') return [expectedResult(evidence.plan.scripts.step(name), history, evidence, effectId)];
  if (kind === 'ask')
    return history
      .all('task.decided')
      .flatMap(({ data }) => (data.id === effectId ? [data.value ?? null] : []));
  const end = childOf(history, effectId, evidence)?.run.end;
  if (end?.type === 'run.failed') return [end.data.error.code];
  return end?.type === 'run.completed'
    ? trailIn(end.data.output.text ?? end.data.output.result)
    : [NEVER_ASKED];
}

function effectsFor(name: string, history: History): string[] {
  return [
    ...history.all('tool.requested').filter(({ data }) => data.args.label === name),
    ...history.all('task.opened').filter(({ data }) => askedIn(data.question.payload) === name),
    ...history.all('child.started').filter(({ data: { input } }) => labelOf(input) === name),
  ].map(({ data }) => data.id);
}

function gist(trail: readonly Json[]): string {
  return JSON.stringify(trail).replace(/ {2,}/g, '');
}

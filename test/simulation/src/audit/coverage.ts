import type { Evidence } from './evidence.ts';
import type { Fact } from './history.ts';

/** Counts what the runs went through, so that a batch can show that it was no walk in the park. */
export function countExperiences({ chronicle, witness, trace }: Evidence): void {
  for (const { id, facts, run, entries } of chronicle.all) {
    trace.count('run');
    trace.count(`run of type ${run.start.type}`);
    if (entries.some(({ snapshot }) => snapshot)) trace.count('snapshot');
    trace.count(`run of ${run.start.priority ?? 'normal'} priority`);
    if (run.start.parent) trace.count('child run');
    for (const fact of facts) {
      const experience = fact.author === id ? experienceOf(fact) : undefined;
      if (experience) trace.count(experience);
    }
  }
  const keys = new Set<string>();
  for (const { idempotencyKey } of witness.toolCalls) {
    trace.count(keys.has(idempotencyKey) ? 'repeated tool call' : 'tool call');
    keys.add(idempotencyKey);
  }
  if (witness.modelCalls.some(({ earlier }) => earlier.length > 0)) trace.count('continued conversation');
  if (witness.blobs.size > 0) trace.count('large value');
}

function experienceOf(fact: Fact): string | undefined {
  switch (fact.type) {
    case 'run.completed':
    case 'run.cancelled':
    case 'run.forked':
    case 'call.paused':
    case 'call.resumed':
    case 'call.rerouted':
    case 'descendant.started':
    case 'request.answered':
    case 'signal.received':
      return fact.type.replace('.', ' ');
    case 'run.failed':
      return `run failed with ${fact.data.error.code}`;
    case 'call.deferred':
      return fact.data.incident ? `incident of ${fact.data.error.code}` : 'quick retry';
    case 'call.retried':
      return fact.data.by === 'operator' ? 'retry by an operator' : undefined;
    case 'task.opened':
      return fact.data.question.kind === 'approval'
        ? `approval ${fact.data.question.mode} a call`
        : undefined;
    case 'task.decided':
      return fact.data.id.includes('u') ? `unknown outcome ${fact.data.verdict}` : undefined;
    default:
      return undefined;
  }
}

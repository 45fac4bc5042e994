import { own, type Json, type Outcome } from '@pawl/kernel';
import { endRun, REFUSED } from '../ending.ts';
import { MAIN } from '../state.ts';
import type { WorkflowDecisionBuilder } from '../decision-builder.ts';
import { keyPrefixOf } from './call-key.ts';
import { envelopeIn, stateTool } from './envelope.ts';
import { checkpointCallRefusal } from './tool.ts';

/** Fetches the checkpoint that the start names, if it names one. */
export function beginRestore(builder: WorkflowDecisionBuilder): void {
  const { resume } = builder.state.setup;
  if (!resume) return;
  const tool = stateTool(resume, 'get');
  const args = { key: resume.key, seq: resume.seq };
  const obstacle = checkpointCallRefusal(builder, tool, args);
  if (obstacle) {
    refuse(builder, obstacle.message);
    return;
  }
  const effects = [builder.request('tool.requested', { tool, args })];
  builder.record({ type: 'workflow.waiting', data: { frame: MAIN, doing: { on: 'restore', effects } } });
}

/** The board and the spent budget carry over. Forcing it onto another graph resets only the loop guards. */
export function restore(builder: WorkflowDecisionBuilder, outcome: Outcome<unknown>): void {
  const { resume, hash, graph } = builder.state.setup;
  if (!outcome.ok) {
    refuse(builder, outcome.error.message);
    return;
  }
  const envelope = envelopeIn(outcome.value as Json);
  if (!envelope) {
    refuse(builder, `there is no checkpoint of version 1 at ${resume?.key ?? ''}.`);
    return;
  }

  const { seq, state } = envelope;
  const foreign = envelope.workflow_hash !== hash;
  if (foreign && !resume?.force) {
    refuse(builder, 'the checkpoint was taken from another graph. Force it if that is meant.');
    return;
  }
  if (!own(graph.nodes, state.cursor)) {
    refuse(builder, `the graph has no node ${JSON.stringify(state.cursor)}.`);
    return;
  }
  builder.record({
    type: 'workflow.resumed',
    data: { ...state, visits: foreign ? {} : state.visits, seq, key: keyPrefixOf(envelope) },
  });
}

function refuse(builder: WorkflowDecisionBuilder, why: string): void {
  endRun(builder, { ...REFUSED, reason: `resume: ${why}` });
}

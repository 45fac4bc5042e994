import { own, type Json, type Outcome } from '@pawl/kernel';
import { endRun, REFUSED } from '../ending.ts';
import { MAIN } from '../state.ts';
import type { Stride } from '../stride.ts';
import { keyPrefixOf } from './call-key.ts';
import { envelopeIn, stateTool } from './envelope.ts';
import { obstacleTo } from './tool.ts';

/** Fetches the checkpoint that the start names, if it names one. */
export function beginRestore(stride: Stride): void {
  const { resume } = stride.state.setup;
  if (!resume) return;
  const tool = stateTool(resume, 'get');
  const args = { key: resume.key, seq: resume.seq };
  const obstacle = obstacleTo(stride, tool, args);
  if (obstacle) {
    refuse(stride, obstacle.message);
    return;
  }
  const effects = [stride.request('tool.requested', { tool, args })];
  stride.record({ type: 'workflow.waiting', data: { frame: MAIN, doing: { on: 'restore', effects } } });
}

/** The board and the spent budget carry over. Forcing it onto another graph resets only the loop guards. */
export function restore(stride: Stride, outcome: Outcome<unknown>): void {
  const { resume, hash, graph } = stride.state.setup;
  if (!outcome.ok) {
    refuse(stride, outcome.error.message);
    return;
  }
  const envelope = envelopeIn(outcome.value as Json);
  if (!envelope) {
    refuse(stride, `there is no checkpoint of version 1 at ${resume?.key ?? ''}.`);
    return;
  }

  const { seq, state } = envelope;
  const foreign = envelope.workflow_hash !== hash;
  if (foreign && !resume?.force) {
    refuse(stride, 'the checkpoint was taken from another graph. Force it if that is meant.');
    return;
  }
  if (!own(graph.nodes, state.cursor)) {
    refuse(stride, `the graph has no node ${JSON.stringify(state.cursor)}.`);
    return;
  }
  stride.record({
    type: 'workflow.resumed',
    data: { ...state, visits: foreign ? {} : state.visits, seq, key: keyPrefixOf(envelope) },
  });
}

function refuse(stride: Stride, why: string): void {
  endRun(stride, { ...REFUSED, reason: `resume: ${why}` });
}

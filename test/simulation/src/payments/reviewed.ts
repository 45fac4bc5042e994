import type { DefinitionFile } from '@pawl/definitions';
import type { JsonObject } from '@pawl/kernel';
import { ours, tag } from '@pawl/random-definitions';
import {
  bpmnFile,
  cmmnFile,
  flowsThrough,
  graphOf,
  onPart,
  planItem,
  taskDefinition,
  toolNode,
} from './models.ts';

// A workflow, a process and a case that each pay one amount. Where `isReviewed`, finance writes that amount first,
// and the run then lingers where its starter or a clerk could change it. Otherwise it pays what its starter asks.

export const FINANCE = 'finance';
export const DESK = 'desk';
export const MESSAGE = 'papers';
export const replyUriOf = (name: string): string => `app://reply/${name}`;
export const payoutOf = (name: string): string => `${name}-payout`;

const DAY_MS = 86_400_000;
const LINGER = 'PT3S';

export function reviewedWorkflow(name: string, tool: string, isReviewed: boolean): DefinitionFile {
  const review = { kind: 'human', approvers: [FINANCE], reply_uri: replyUriOf(name), timeout_ms: DAY_MS };
  const amount: JsonObject = isReviewed ? { $from: 'review', pointer: '/amount' } : { $from: 'amount' };
  const nodes = [
    ...(isReviewed ? [{ ...review, writes: 'review' }] : []),
    toolNode(tool, { ref: name, amount }),
  ];
  return { file: `${name}.json`, source: JSON.stringify(graphOf(nodes)) };
}

/** The payment is a process of its own in the same file, which a starter may try to begin with. */
export function reviewedProcess(name: string, tool: string, isReviewed: boolean): DefinitionFile {
  const review = [
    tag('userTask', { id: 'review', 'p:candidateGroups': FINANCE }),
    tag('userTask', { id: 'file', 'p:candidateGroups': DESK }),
    tag('receiveTask', { id: 'linger', messageRef: MESSAGE }),
    tag(
      'boundaryEvent',
      { id: 'late', attachedToRef: 'linger' },
      tag('timerEventDefinition', {}, tag('timeDuration', {}, LINGER)),
    ),
    flowsThrough('review', 'file', 'linger', 'call'),
    flowsThrough('late', 'call'),
  ];
  return bpmnFile(
    name,
    tag('message', { id: MESSAGE, name: MESSAGE }, ours('subscription', { correlationKey: name })),
    tag(
      'process',
      { id: name },
      ...(isReviewed ? review : []),
      tag('callActivity', { id: 'call', calledElement: payoutOf(name) }),
    ),
    tag('process', { id: payoutOf(name) }, tag('serviceTask', { id: 'pay' }, payment(name, tool))),
  );
}

export function reviewedCase(name: string, tool: string, isReviewed: boolean): DefinitionFile {
  const timer = tag('timerExpression', {}, LINGER) + onPart('planItemStartTrigger', ['file', 'complete']);
  const review = [
    planItem('review'),
    tag('humanTask', { id: 'review-def', 'p:candidateGroups': FINANCE }),
    planItem('file', ['review', 'complete']),
    tag('humanTask', { id: 'file-def', 'p:candidateGroups': DESK }),
    tag('planItem', { id: 'linger', definitionRef: 'linger-def' }),
    tag('timerEventListener', { id: 'linger-def' }, timer),
  ];
  return cmmnFile(
    name,
    ...(isReviewed ? review : []),
    planItem('pay', isReviewed ? ['linger', 'occur'] : undefined),
    tag('task', { id: 'pay-def' }, payment(name, tool)),
  );
}

function payment(ref: string, tool: string): string {
  return taskDefinition(tool, { ref, amount: '${amount}' });
}

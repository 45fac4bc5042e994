import type { Approval, Decision, TaskEffect } from '../effect.ts';
import type { Failure } from '../failure.ts';

/** What ends the run when a gate's task was rejected or, with no decision, expired. */
export function rejectionFailure({ question, groups }: TaskEffect, decision: Decision | undefined): Failure {
  const { tool } = (question as Approval).call;
  if (!decision) {
    const message = `Nobody in ${groups.join(', ')} decided the call to ${tool} in time.`;
    return { code: 'AGENT_APPROVAL_TIMEOUT', message };
  }
  const why = decision.comment ? `: ${decision.comment}` : '.';
  return { code: 'AGENT_REJECTED', message: `${decision.by} rejected the call to ${tool}${why}` };
}

/** The error of a call that an approver sent back. */
export function sentBackFailure({ comment }: Decision): Failure {
  const why = comment ? `: ${comment}` : '. Try another way.';
  return { code: 'TOOL_SENT_BACK', message: `The call did not run. An approver sent it back${why}` };
}

import { starterGroup, type Decision, type DecisionContext, type Json } from '@pawl/kernel';
import { questionId, type Call, type Loop } from './state.ts';
import type { Decided } from './events.ts';

const ALREADY_SPOKEN = {
  code: 'TOOL_NOT_RUN',
  message: 'The question was not asked, because a new message has come. Read that first.',
};

/** Opens the task by which `pawl:ask` waits. A run that a schedule or nobody known started asks its approvers. */
export function askStarter(loop: Loop, call: Call, { run }: DecisionContext): Decided[number] {
  const { id, tool, args } = call;
  if (loop.unread.length > 0) return { type: 'agent.refused', data: { id, tool, error: ALREADY_SPOKEN } };

  const { name, approvers } = loop.setup.spec;
  const { startedBy } = run.start;
  const hasStarter = startedBy !== undefined && !startedBy.startsWith('schedule:');
  return {
    type: 'task.opened',
    data: {
      id: questionId(call),
      groups: hasStarter ? [starterGroup(startedBy)] : approvers,
      question: {
        kind: 'input',
        toStarter: true,
        schema: { type: 'string', pattern: '\\S', examples: args.options },
        payload: { title: args.question, options: args.options, agent: name },
      },
    },
  };
}

/** The result of `pawl:ask`. */
export function answerIn({ value = null, comment }: Decision): Json {
  return comment === undefined ? value : { answer: value, comment };
}

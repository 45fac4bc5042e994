import type { RunEvent } from '@pawl/client';
import { promptText, starterQuestionOf, type Prompt, type Question } from '@pawl/kernel';
import { Ban, Merge, MessageSquare, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../api/request.ts';
import { textOf } from '../form/schema.ts';
import { Inline, Text } from '../ui/text.tsx';
import type { Span } from './spans.ts';
import type { StepContent } from './step.tsx';

type Data = RunEvent['data'];

/** How a transcript reads what others said to the run while it worked. */
export const CONVERSATION_STEPS: Record<string, (data: Data) => StepContent> = {
  'message.joined': (data) => ({
    Icon: MessageSquare,
    title: `Prompt added by ${senderOf(data)}`,
    body: <Text>{promptText(data.prompt as Prompt)}</Text>,
  }),
  'message.skipped': (data) => ({
    Icon: Merge,
    title: 'Another message shares this outcome',
    note: linkTo(data),
  }),
  'run.interrupted': (data) => ({ Icon: Ban, title: `Interrupted by ${senderOf(data)}`, note: linkTo(data) }),
  'run.merged': (data) => ({
    Icon: Merge,
    title: 'The run in progress took this message',
    note: linkTo(data),
  }),
  'agent.rejected': ({ text }) => ({
    Icon: Undo2,
    title: 'Told of the rejection',
    body: <Text>{textOf(text) ?? ''}</Text>,
  }),
};

/** What the agent asked its starter, and what they said. */
export function QuestionAndAnswer({ span: { opening, end } }: { span: Span }): ReactNode {
  const { text = '', options = [] } = starterQuestionOf(opening.data.question as unknown as Question) ?? {};
  return (
    <>
      <Text>{text}</Text>
      {options.length > 0 && (
        <p className="muted">
          <Inline>{`It suggests: ${options.join(' · ')}`}</Inline>
        </p>
      )}
      {end?.type === 'task.decided' && (
        <blockquote>
          <small>The answer</small>
          <Text>{promptText(end.data.value as Prompt)}</Text>
        </blockquote>
      )}
    </>
  );
}

function senderOf({ by }: Data): string {
  return textOf(by) ?? 'a caller';
}

function linkTo({ runId }: Data): ReactNode {
  return <Link href={path`/runs/${textOf(runId) ?? ''}`}>Open that run</Link>;
}

import type { Failure, Json, RunEvent } from '@pawl/client';
import { Network, UserRoundCheck, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../api/request.ts';
import { schemaOf, textOf } from '../form/schema.ts';
import { count, duration, listed } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { Inline, Text } from '../ui/text.tsx';
import { CodeWithFiles } from './files.tsx';
import { QuestionAndAnswer } from './conversation-steps.tsx';
import { childOf, lengthOf, type Span } from './spans.ts';
import type { StepContent } from './step.tsx';

// How calls, children and tasks read in a transcript, whichever machine asked for them.

const TASK_VERBS: Partial<Record<string, string>> = {
  'task.edited': 'edited the arguments',
  'task.approved': 'approved',
  'task.reassigned': 'reassigned it',
  'task.escalated': 'It was escalated',
  'task.expired': 'Nobody decided in time',
  'effect.cancelled': 'It was withdrawn',
};

export function toolStep(span: Span): StepContent {
  const body = <Exchange given={span.opening.data.args} end={span.end} />;
  return { Icon: Wrench, kind: 'tool', title: span.label, note: <Progress span={span} />, body };
}

/** A call of a plan item, which the case carries out. */
export function itemStep(span: Span): StepContent | undefined {
  const { args } = schemaOf(span.opening.data.body);
  return args === undefined
    ? undefined
    : { ...toolStep(span), body: <Exchange given={args} end={span.end} /> };
}

export function childStep(span: Span): StepContent {
  const note = (
    <>
      <Progress span={span} />
      <Link href={path`/runs/${childOf(span)}`}>Open the child run</Link>
    </>
  );
  const body = <Exchange given={span.opening.data.input} end={span.end} />;
  return { Icon: Network, kind: 'child', title: span.label, note, body };
}

export function taskStep(span: Span): StepContent {
  const { question, groups } = span.opening.data;
  const { kind, call, calls, payload, toStarter } = schemaOf(question);
  const { tool, args } = schemaOf(call);
  const about = kind === 'approval' ? 'Approval of' : 'Unknown outcome of';
  const body = (
    <>
      <p className="muted">
        <Inline>{`Addressed to ${listed(groups as string[])}.`}</Inline>
      </p>
      {toStarter ? <QuestionAndAnswer span={span} /> : <Exchange given={calls ?? args ?? payload} />}
      {span.events.map((event) => (
        <TaskLine key={event.seq} event={event} />
      ))}
    </>
  );
  const title = typeof tool === 'string' ? `${about} ${tool}` : 'Question';
  return { Icon: UserRoundCheck, kind: 'wait', title, note: <Progress span={span} />, body };
}

function TaskLine({ event: { type, data } }: { event: RunEvent }): ReactNode {
  const verdict = data.verdict === 'revised' ? 'sent it back' : textOf(data.verdict);
  const verb = verdict ?? TASK_VERBS[type];
  // An edit is followed by its author's approval, which has the same comment.
  const comment = type === 'task.edited' ? undefined : textOf(data.comment);
  if (!verb) return null;
  return (
    <>
      <Text>{`${textOf(data.by) ?? ''} ${verb}${comment ? `: ${comment}` : '.'}`.trim()}</Text>
      {data.value !== undefined && <Payload label="Reply" value={data.value} />}
    </>
  );
}

function Progress({ span }: { span: Span }): ReactNode {
  const isHeld = span.events.at(-1)?.type === 'call.held';
  const retries = span.events.filter(({ type }) => type === 'call.retried').length;
  return (
    <>
      {span.end ? (
        duration(lengthOf(span, 0))
      ) : (
        <Badge tone="info">{isHeld ? 'Held for approval' : 'Pending'}</Badge>
      )}
      {retries > 0 && <Badge tone="warn">{count(retries + 1, 'attempt')}</Badge>}
    </>
  );
}

function Exchange({ given, end }: { given: Json | undefined; end?: RunEvent }): ReactNode {
  const { result, output, value, error } = end?.type.startsWith('run.') ? {} : (end?.data ?? {});
  const answer = result ?? output ?? value;
  return (
    <div className="exchange">
      <Payload label="Input" value={given} />
      {answer !== undefined && <Payload label="Result" value={answer} />}
      {error !== undefined && <Payload label="Error" value={describe(error)} />}
    </div>
  );
}

function Payload({ label, value }: { label: string; value: Json | undefined }): ReactNode {
  return (
    <div className={label === 'Error' ? 'failed' : undefined}>
      <small>{label}</small>
      {typeof value === 'string' ? <Text code>{value}</Text> : <CodeWithFiles value={value} />}
    </div>
  );
}

export function describe(failure: unknown): string {
  const { code, message } = failure as Failure;
  return `${code}: ${message}`;
}

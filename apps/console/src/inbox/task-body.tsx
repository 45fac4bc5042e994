import type { Task } from '@pawl/client';
import { starterQuestionOf, toolOf, type ReviewedCall } from '@pawl/kernel';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../api/request.ts';
import { textOf } from '../form/schema.ts';
import { Value } from '../form/value.tsx';
import { hasRole, useUser } from '../session/user.ts';
import { Disclosure } from '../ui/dialog.tsx';
import { listed } from '../ui/format.ts';
import { hidesCharacters } from '../ui/hidden-characters.ts';
import { Notice } from '../ui/notice.tsx';
import { Facts } from '../ui/page.tsx';
import { Code, Inline, Text } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { callsOf, nameOfTool, situationOf } from './wording.ts';

interface Props {
  readonly task: Task;
  /** The task as the person last read it. */
  readonly read: Task;
  readonly isOpen: boolean;
}

export function TaskBody({ task, read, isOpen }: Props): ReactNode {
  const { tone, headline, explanation } = situationOf(task);
  const content = task.kind === 'input' ? task.payload : task.call.args;
  const calls = callsOf(task);
  const question = starterQuestionOf(task);
  const description = task.kind === 'approval' && textOf(task.payload.description);
  return (
    <>
      {isOpen && (
        <Notice tone={tone}>
          <b>{headline}</b> {explanation}
        </Notice>
      )}
      {hidesCharacters(calls?.map(({ args }) => args) ?? content) && (
        <Notice tone="warn">
          <b>The details contain invisible characters,</b> which can disguise text. Each is marked below.
        </Notice>
      )}
      {question ? (
        <Part title="The question">
          <div className="card content">
            <Text>{question.text}</Text>
          </div>
          {question.options.length > 0 && (
            <small>
              <Inline>{`It suggests: ${question.options.join(' · ')}`}</Inline>
            </small>
          )}
        </Part>
      ) : calls ? (
        calls.map((call, index) => (
          <Part key={index} title={`Call ${index + 1} of ${calls.length}`} lead={nameOfTool(call.tool)}>
            <div className="card content">
              <Value value={call.args} schema={call.tool === toolOf(task) ? task.schema : undefined} />
            </div>
            <small>{call.error ? 'It failed' : 'The result'}</small>
            <Outcome call={call} />
          </Part>
        ))
      ) : (
        <>
          <Part title={task.kind === 'input' ? 'The question' : 'Details'} lead={description}>
            <div className="card content">
              <Value
                value={content}
                schema={task.kind === 'approval' ? task.schema : undefined}
                was={read.kind === 'approval' && read.revision !== task.revision ? read.call.args : undefined}
              />
            </div>
            {task.revision > 1 && <small>A person has edited what the agent first proposed.</small>}
          </Part>
          {task.kind === 'approval' && task.mode === 'after' && (
            <Part title={task.call.error ? 'It failed' : 'The result'}>
              <Outcome call={task.call} />
            </Part>
          )}
        </>
      )}
      {task.approvalsRequired !== undefined && (
        <Part title={`Approvals: ${task.approvals.length} of ${task.approvalsRequired}`}>
          {task.approvals.length === 0 && <p className="muted">Nobody has approved this yet.</p>}
          {task.approvals.map(({ by, comment }) => (
            <Quote key={by} by={`${by} approved`} text={comment ?? ''} />
          ))}
        </Part>
      )}
      {task.kind === 'approval' && (
        <Part title="What led to this">
          <Quote by="The agent was asked" text={textOf(task.payload.prompt)} />
          <Quote by="The agent said" text={textOf(task.payload.text)} />
        </Part>
      )}
      {task.kind === 'unknown-outcome' && <Part title="Why it is unknown" lead={task.payload.reason} />}
      {Object.keys(task.context).length > 0 && (
        <Part title="Context">
          <div className="card">
            <Value value={task.context} />
          </div>
        </Part>
      )}
      <About task={task} />
    </>
  );
}

function Outcome({ call }: { call: ReviewedCall }): ReactNode {
  return (
    <div className="card content">
      <Value value={call.error?.message ?? call.result} />
    </div>
  );
}

function About({ task }: { task: Task }): ReactNode {
  const user = useUser();
  const mayRead = hasRole(user, 'viewer') || (hasRole(user, 'caller') && task.startedBy === user.name);
  return (
    <Part title="About this task">
      <Facts
        of={{
          'Addressed to': listed(task.groups),
          'Started by': task.startedBy,
          'More people are asked': task.escalatesAt && <When at={task.escalatesAt} />,
          Reference: task.kind === 'unknown-outcome' && task.payload.idempotencyKey,
          Run: mayRead && <Link href={path`/runs/${task.runId}`}>{task.runId}</Link>,
        }}
      />
      <Disclosure summary="Exact data">
        <Code value={task.kind === 'input' ? task.payload : (callsOf(task) ?? task.call)} />
      </Disclosure>
    </Part>
  );
}

function Part({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: string | false;
  children?: ReactNode;
}): ReactNode {
  return (
    <section className="part">
      <h2>{title}</h2>
      {lead && <Text>{lead}</Text>}
      {children}
    </section>
  );
}

function Quote({ by, text }: { by: string; text: string | undefined }): ReactNode {
  if (text === undefined) return null;
  return (
    <blockquote>
      <small>
        <Inline>{by}</Inline>
      </small>
      <Text>{text}</Text>
    </blockquote>
  );
}

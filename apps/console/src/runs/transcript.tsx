import type { RunEvent } from '@pawl/client';
import type { ModelResponse } from '@pawl/kernel';
import {
  Ban,
  CircleCheck,
  CircleX,
  GitFork,
  ListChecks,
  MessageSquare,
  ScrollText,
  Shrink,
  Sparkles,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { schemaOf, textOf } from '../form/schema.ts';
import { Disclosure } from '../ui/dialog.tsx';
import { count, number } from '../ui/format.ts';
import { useFirst } from '../ui/states.tsx';
import { Code, Inline, Text } from '../ui/text.tsx';
import { CONVERSATION_STEPS } from './conversation-steps.tsx';
import { childStep, describe, itemStep, taskStep, toolStep } from './effect-steps.tsx';
import { CodeWithFiles, PromptView } from './files.tsx';
import type { ViewProps } from './run-types.ts';
import type { Span } from './spans.ts';
import { Step, type StepContent } from './step.tsx';
import { useLiveText } from './use-run.ts';

const STEPS = 300;

const OF_EFFECT: Partial<Record<string, (span: Span) => StepContent | undefined>> = {
  'tool.requested': toolStep,
  'child.started': childStep,
  'request.sent': itemStep,
  'task.opened': taskStep,
};

const OF_EVENT: Partial<Record<string, (data: RunEvent['data']) => StepContent>> = {
  'run.started': ({ start, context }) => {
    const { agentRef: _, prompt, ...inputs } = schemaOf(schemaOf(start).input);
    const body = (
      <>
        <PromptView prompt={prompt} />
        {Object.keys({ ...inputs, ...schemaOf(context) }).length > 0 && (
          <Disclosure summary="Inputs and context">
            <CodeWithFiles value={{ inputs, context }} />
          </Disclosure>
        )}
      </>
    );
    return { Icon: MessageSquare, title: 'Prompt', body };
  },
  'message.joined': ({ prompt }) => ({
    Icon: MessageSquare,
    title: 'Another message',
    body: <PromptView prompt={prompt} />,
  }),
  'agent.started': ({ spec, system, tools }) => ({
    Icon: ScrollText,
    title: 'Instructions',
    note:
      schemaOf(spec).mode === 'case'
        ? 'The case decides its tools'
        : `${count((tools as unknown[]).length, 'tool')} offered`,
    body: (
      <Disclosure summary="What the model was told">
        <Text code>{textOf(system) ?? ''}</Text>
      </Disclosure>
    ),
  }),
  'agent.offered': ({ tools }) => {
    const names = (tools as { name: string }[]).map(({ name }) => name);
    return {
      Icon: ListChecks,
      title: `The case offers ${count(names.length, 'tool')}`,
      body: names.length > 0 && <Text code>{names.join(', ')}</Text>,
    };
  },
  'agent.turn': ({ turn, response }) => {
    const { text, usage, refusedFiles } = response as unknown as ModelResponse;
    return {
      Icon: Sparkles,
      kind: 'model',
      title: `Turn ${Number(turn)}`,
      note: usage && `${number(usage.inputTokens)} tokens in, ${number(usage.outputTokens)} out`,
      body: (
        <>
          {refusedFiles && <Text code>{`Asked again with fewer files. ${refusedFiles.error}`}</Text>}
          {text && <Text>{text}</Text>}
        </>
      ),
    };
  },
  'agent.compacted': ({ tokensBefore, tokensAfter, summary }) => ({
    Icon: Shrink,
    title: 'Compacted',
    note: `From about ${number(Number(tokensBefore))} tokens to ${number(Number(tokensAfter))}`,
    body: typeof summary === 'string' && (
      <Disclosure summary="Summary of the earlier messages">
        <Text>{summary}</Text>
      </Disclosure>
    ),
  }),
  'agent.refused': ({ tool, error }) => ({
    Icon: Ban,
    title: `${textOf(tool) ?? 'The call'} did not run`,
    body: <Text>{describe(error)}</Text>,
  }),
  'agent.reasked': ({ text }) => ({
    Icon: Undo2,
    title: 'Asked again',
    body: <Text>{textOf(text) ?? ''}</Text>,
  }),
  ...CONVERSATION_STEPS,
  'run.forked': () => ({ Icon: GitFork, title: 'Forked here' }),
  'run.completed': ({ output }) => {
    const { data } = schemaOf(output);
    return { Icon: CircleCheck, title: 'Completed', body: data !== undefined && <Code value={data} /> };
  },
  'run.failed': ({ error }) => ({ Icon: CircleX, title: 'Failed', body: <Text>{describe(error)}</Text> }),
  'run.cancelled': ({ by }) => ({
    Icon: Ban,
    title: typeof by === 'string' ? `Cancelled by ${by}` : 'Cancelled',
  }),
};

/** An agent's run as a conversation. */
export function Transcript({ run, events, spans }: ViewProps): ReactNode {
  const opened = new Map(spans.map((span) => [span.opening, span]));
  const [shown, more] = useFirst(
    events.filter(({ type }) => type in OF_EVENT || type in OF_EFFECT),
    STEPS,
  );
  return (
    <>
      <ol className="transcript" aria-label="Transcript">
        {shown.map((event) => {
          const span = opened.get(event);
          const content = span ? OF_EFFECT[event.type]?.(span) : OF_EVENT[event.type]?.(event.data);
          const seq = event.type.startsWith('run.') && event.seq > 1 ? undefined : event.seq;
          return content && <Step key={event.seq} runId={run.id} seq={seq} {...content} />;
        })}
        {run.endedAt === undefined && (
          <LiveTurn runId={run.id} call={spans.find(({ kind, end }) => kind === 'model' && !end)} />
        )}
      </ol>
      {more}
    </>
  );
}

/** It listens between turns too, so that it hears each from its first word. */
function LiveTurn({ runId, call }: { runId: string; call: Span | undefined }): ReactNode {
  const text = useLiveText(runId, call);
  if (!call) return null;
  const isWaiting = call.stretches.at(-1)?.kind === 'wait';
  const body = (
    <div className={isWaiting ? 'text' : 'text writing'}>
      <Inline>{text}</Inline>
    </div>
  );
  const note = isWaiting ? 'waiting to try again' : text ? 'writing' : 'no answer yet';
  return <Step runId={runId} Icon={Sparkles} kind="model" title={call.label} note={note} body={body} />;
}

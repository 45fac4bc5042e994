import { SpanKind, type Attributes } from '@opentelemetry/api';
import { providerAttributes } from '@pawl/agent';
import {
  idempotencyKey,
  isAgentRun,
  queueOf,
  statusOf,
  type Failure,
  type ModelTarget,
  type Run,
} from '@pawl/kernel';
import type { Attempt } from '../tracer.ts';

/** A span in the terms of OpenTelemetry's GenAI conventions. It holds nothing that a user, model or tool wrote. */
export interface Description {
  readonly name: string;
  readonly kind?: SpanKind;
  readonly attributes: Attributes;
}

const HOSTS = {
  anthropic: 'api.anthropic.com',
  openai: 'api.openai.com',
  gemini: 'generativelanguage.googleapis.com',
};

export function serverAttributes({ provider, baseURL }: ModelTarget): Attributes {
  const url = URL.parse(baseURL ?? `https://${HOSTS[provider]}`);
  if (!url) return {};
  return {
    'server.address': url.hostname.replace(/^\[|\]$/g, ''),
    'server.port': Number(url.port) || (url.protocol === 'http:' ? 80 : 443),
  };
}

/** All of a model's faults have one code, so it is their reason that tells them apart. */
export function errorType({ code, reason }: Failure): string {
  return code === 'LLM_ERROR' ? (reason ?? code) : code;
}

export function describeRun(run: Run): Description {
  const { start, usage } = run;
  const name = nameOf(run);
  const subject = isAgentRun(start.type) ? 'agent' : 'workflow';
  return {
    name: name === undefined ? `invoke_${subject}` : `invoke_${subject} ${name}`,
    attributes: {
      'gen_ai.operation.name': `invoke_${subject}`,
      [`gen_ai.${subject}.name`]: name,
      'gen_ai.conversation.id': start.conversationId,
      'pawl.run.id': start.id,
      'pawl.run.type': start.type,
      'pawl.run.ref': run.ref,
      'pawl.run.status': statusOf(run),
      'pawl.run.forked_from': start.fork?.runId,
      'pawl.run.when_busy': start.whenBusy,
      'pawl.run.answered_by': run.answeredBy,
      'pawl.run.interrupted_by': run.interruption?.runId,
      // These include its children's. Under the GenAI names, a backend would add them to those of the calls.
      'pawl.run.input_tokens': usage.inputTokens,
      'pawl.run.output_tokens': usage.outputTokens,
    },
  };
}

export function describeCall({ run, call }: Attempt): Description {
  const { id, type, conversationId } = run.start;
  const attributes = {
    'gen_ai.agent.name': isAgentRun(type) ? nameOf(run) : undefined,
    'gen_ai.conversation.id': conversationId,
    'pawl.run.id': id,
    'pawl.effect.id': call.id,
    'pawl.attempt': call.attempt,
    'pawl.queue': queueOf(call),
  };
  switch (call.kind) {
    case 'model': {
      const provider = providerAttributes(call.provider);
      return {
        name: `${provider['gen_ai.operation.name']} ${call.model}`,
        kind: SpanKind.CLIENT,
        attributes: { ...attributes, ...provider, 'gen_ai.request.model': call.model },
      };
    }
    case 'tool':
      return {
        name: `execute_tool ${call.tool}`,
        attributes: {
          ...attributes,
          'gen_ai.operation.name': 'execute_tool',
          'gen_ai.tool.name': call.tool,
          'gen_ai.tool.call.id': idempotencyKey(run, call),
        },
      };
    case 'watch':
      return { name: `watch ${call.through}`, kind: SpanKind.CLIENT, attributes };
  }
}

function nameOf({ ref }: Run): string | undefined {
  return ref?.split('@')[0];
}

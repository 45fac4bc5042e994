import { once } from 'node:events';
import { RECALL, type AgentSetup } from '@pawl/agent';
import { parseRef } from '@pawl/calls';
import {
  allowsFile,
  filesIn,
  isAgentRun,
  type FilePart,
  type ModelRequest,
  type Run,
  type ToolCall,
} from '@pawl/kernel';
import { isSummaryRequest } from '@pawl/model-worker-service';
import type { Provider } from '@pawl/providers';
import type { Activity } from './activity.ts';
import type { ScriptedCall, ScriptedMessage, ScriptedModel, ScriptedRequest } from './script.ts';
import { outcomeOf } from './turn.ts';

interface Asker {
  readonly name: string;
  readonly tools: AgentSetup['tools'];
}

const SUMMARY = { text: 'Earlier messages were summarised.' };

/** Puts one run's question to the script. A fault of the script fails the test, and is never the run's. */
export function scriptedProvider(model: ScriptedModel, run: Run, activity: Activity): Provider {
  const asker = askerOf(run);
  const aliased = (call: ToolCall): ToolCall => ({
    ...call,
    name: asker.tools.find(({ name }) => name === call.name)?.alias ?? call.name,
  });

  return {
    async generate(request, { signal }) {
      try {
        signal.throwIfAborted();
        const shown = seen(request, run.start.id, asker);
        const turn = await Promise.race([
          isSummaryRequest(request) ? (model.summarize?.(shown) ?? SUMMARY) : model.respond(shown),
          once(signal, 'abort').then(() => ({ hang: true }) as const),
        ]);
        const outcome = outcomeOf(turn, `The turn that the script gave ${asker.name}`);
        if (outcome?.ok) {
          return { ...outcome, value: { ...outcome.value, calls: outcome.value.calls.map(aliased) } };
        }
        if (outcome) return outcome;
      } catch (error) {
        if (!signal.aborted) activity.fail(error);
      }
      return activity.park(signal);
    },
  };
}

/** A workflow asks for its `infer` nodes and semantic branches, under its own name. */
function askerOf({ start, ref = 'workflow', state }: Run): Asker {
  if (!isAgentRun(start.type)) return { name: parseRef(ref)?.name ?? ref, tools: [] };
  const { spec, tools } = (state as { setup: AgentSetup }).setup;
  return { name: spec.name, tools: [...tools, RECALL] };
}

/** A copy, so that a script cannot change the run. */
function seen(request: ModelRequest, runId: string, { name: agent, tools }: Asker): ScriptedRequest {
  const { target, system, outputSchema } = request;
  const offered = new Set(request.tools.map(({ name }) => name));
  const scripted = (call: ToolCall): ScriptedCall => ({
    tool: tools.find(({ alias }) => alias === call.name)?.name ?? call.name,
    args: 'args' in call ? call.args : {},
  });
  return structuredClone({
    agent,
    runId,
    provider: target.provider,
    model: target.model,
    system,
    tools: tools
      .filter(({ alias }) => offered.has(alias))
      .map(({ name, description, schema }) => ({ name, description, schema })),
    messages: transcript(request, scripted),
    ...(outputSchema && { outputSchema }),
  });
}

function transcript(
  { messages, target }: ModelRequest,
  scripted: (call: ToolCall) => ScriptedCall,
): ScriptedMessage[] {
  let calls: ScriptedCall[] = [];
  const allowed = (all: readonly FilePart[] = []): { files?: FilePart[] } => {
    const files = all.filter((file) => allowsFile(target, file));
    return files.length > 0 ? { files } : {};
  };
  return messages.flatMap((message): ScriptedMessage[] => {
    switch (message.role) {
      case 'user':
        return [{ role: 'user', text: message.text, ...allowed(filesIn(message)) }];
      case 'assistant':
        calls = message.response.calls.map(scripted);
        return [{ role: 'assistant', text: message.response.text, calls }];
      case 'tool':
        return message.results.map(({ content, files, isError }, position) => ({
          role: 'tool',
          tool: calls[position]?.tool ?? '',
          text: content,
          ...allowed(files),
          isError,
        }));
    }
  });
}

import { once } from 'node:events';
import type { AgentSetup } from '@pawl/agent';
import type { Message, ModelRequest, Run, ToolCall } from '@pawl/kernel';
import type { Provider } from '@pawl/llm';
import type { Activity } from './activity.ts';
import type { ScriptedCall, ScriptedMessage, ScriptedModel, ScriptedRequest } from './script.ts';
import { outcomeOf } from './turn.ts';

/** Puts one run's question to the script. A fault of the script fails the test, and is never the run's. */
export function scriptedProvider(model: ScriptedModel, run: Run, activity: Activity): Provider {
  const { setup } = run.state as { setup: AgentSetup };
  const aliased = (call: ToolCall): ToolCall => ({
    ...call,
    name: setup.tools.find(({ name }) => name === call.name)?.alias ?? call.name,
  });

  return {
    async generate(request, { signal }) {
      try {
        signal.throwIfAborted();
        const turn = await Promise.race([
          model.respond(seen(request, run.start.id, setup)),
          once(signal, 'abort').then(() => ({ hang: true }) as const),
        ]);
        const outcome = outcomeOf(turn, `The turn that the script gave ${setup.spec.name}`);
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

/** A copy, so that a script cannot change the run. */
function seen(request: ModelRequest, runId: string, { spec, tools }: AgentSetup): ScriptedRequest {
  const { target, system, outputSchema } = request;
  const scripted = (call: ToolCall): ScriptedCall => ({
    tool: tools.find(({ alias }) => alias === call.name)?.name ?? call.name,
    args: 'args' in call ? call.args : {},
  });
  return structuredClone({
    agent: spec.name,
    runId,
    provider: target.provider,
    model: target.model,
    system,
    tools: tools.map(({ name, description, schema }) => ({ name, description, schema })),
    messages: transcript(request.messages, scripted),
    ...(outputSchema && { outputSchema }),
  });
}

function transcript(
  messages: readonly Message[],
  scripted: (call: ToolCall) => ScriptedCall,
): ScriptedMessage[] {
  let calls: ScriptedCall[] = [];
  return messages.flatMap((message): ScriptedMessage[] => {
    switch (message.role) {
      case 'user':
        return [message];
      case 'assistant':
        calls = message.response.calls.map(scripted);
        return [{ role: 'assistant', text: message.response.text, calls }];
      case 'tool':
        return message.results.map(({ content, isError }, position) => ({
          role: 'tool',
          tool: calls[position]?.tool ?? '',
          text: content,
          isError,
        }));
    }
  });
}

import {
  messageOf,
  PawlError,
  totalTokens,
  type Fault,
  type ModelRequest,
  type ModelResponse,
  type ModelTarget,
  type ModelUsage,
  type Outcome,
} from '@pawl/kernel';
import { systemClock, type Clock } from '@pawl/ports';
import type { Environment } from '@pawl/secrets';
import { loadAdapter } from './adapters/load.ts';
import { resolveEndpoint, type Endpoint } from './endpoint.ts';
import { UsageEstimate } from './estimate.ts';
import { exchange } from './exchange.ts';
import { CallFailure } from './failure.ts';
import { preparePrompt } from './prompt.ts';
import { rebuildTurns } from './rebuild.ts';
import { readResponse } from './response.ts';
import { TimeLimits } from './time-limits.ts';

export interface Provider {
  /**
   * Asks for one turn, with at most one HTTP request. Failure is returned, and says whether a retry can help.
   * Rejects only with the reason of an aborted `signal`. With `onText`, the turn is streamed.
   * `confirm` is awaited once the request is ready, as a last chance to abort the signal. `attempt` counts from 1.
   */
  generate(
    request: ModelRequest,
    options: {
      signal: AbortSignal;
      onText?: (text: string) => void;
      confirm?: () => Promise<void>;
      attempt?: number;
    },
  ): Promise<Outcome<ModelResponse>>;
}

/** A provider that routes each request by its target. Keys are read from `env` at every call. */
export function createProvider(env: Environment, clock: Clock = systemClock): Provider {
  return {
    async generate(request, { signal, onText, confirm, attempt = 1 }) {
      let endpoint: Endpoint | undefined;
      let usage: ModelUsage | undefined;
      const estimate = new UsageEstimate();
      try {
        signal.throwIfAborted();
        endpoint = await resolveEndpoint(request.target, env);
        const adapter = await loadAdapter(request.target);
        const messages = rebuildTurns(request.messages, (turn) => adapter.rebuild(turn, request.target));
        const prompt = preparePrompt({ ...request, messages }, adapter.dialect);
        await confirm?.();
        signal.throwIfAborted();
        const limits = new TimeLimits(clock, signal, { streamed: onText !== undefined, attempt });
        const onContent = (): void => limits.noteContent();
        const listener = onText && { streaming: adapter.streaming, onText, onContent };
        const body = await exchange(
          endpoint,
          limits.signal,
          (post) => adapter.send(prompt, post),
          estimate,
          listener,
        ).finally(() => limits.end());
        const reported = adapter.readUsage(body);
        // Some compatible servers report zeros, which no real request costs.
        usage = reported && totalTokens(reported) > 0 ? reported : estimate.ofBody(body);
        const response = readResponse(adapter, prompt, body);
        return { ok: true, value: { ...response, ...(usage && { usage }) }, ...spent(usage) };
      } catch (error) {
        signal.throwIfAborted();
        usage ??= estimate.ofBrokenStream();
        return { ...faultOf(error, request.target, endpoint?.secrets ?? []), ...spent(usage) };
      }
    },
  };
}

/** Cached tokens have prices of their own, also in a turn that failed. */
function spent(usage: ModelUsage | undefined): Pick<Outcome, 'usage'> {
  if (!usage) return {};
  const { reasoningTokens: _, ...billed } = usage;
  return { usage: billed };
}

function faultOf(error: unknown, target: ModelTarget, secrets: readonly string[]): Fault {
  if (error instanceof PawlError) return { ok: false, error: error.failure };
  // Anything else is an SDK that would not build the request.
  const failure = error instanceof CallFailure ? error : new CallFailure('bad_request', messageOf(error));
  return failure.toFault(target, secrets);
}

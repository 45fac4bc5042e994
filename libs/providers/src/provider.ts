import {
  addUsage,
  cut,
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
import { mayBeAboutFiles } from './files/refusal.ts';
import { TranscriptFiles } from './files/transcript-files.ts';
import { preparePrompt } from './prompt.ts';
import { rebuildTurns } from './rebuild.ts';
import { readResponse } from './response.ts';
import type { Request } from './streams/stream.ts';
import { skippingThinkBlock } from './think-block.ts';
import { withSettings } from './settings/body.ts';
import { withHeaders } from './settings/headers.ts';
import { TimeLimits } from './time-limits.ts';
import { Workarounds } from './workarounds/workarounds.ts';

const REFUSAL_CHARS = 500;

export interface Provider {
  /**
   * Asks for one turn, with one HTTP request. A few more follow if the provider refuses its files or something that
   * Pawl added, or if the turn is empty after a tool's result.
   * Failure is returned, and says whether a retry can help.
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

type Options = Parameters<Provider['generate']>[1];

interface Sent {
  readonly outcome: Outcome<ModelResponse>;
  readonly files?: TranscriptFiles;
  /** The fault in the provider's own words, whole. */
  readonly failure?: CallFailure;
}

/** A provider that routes each request by its target. Keys are read from `env` at every call. */
export function createProvider(env: Environment, clock: Clock = systemClock): Provider {
  /** Makes one HTTP request, without the files whose digests are in `leftOut`. */
  async function send(
    request: ModelRequest,
    leftOut: readonly string[],
    workarounds: Workarounds,
    { signal, onText, confirm, attempt = 1 }: Options,
  ): Promise<Sent> {
    const { target } = request;
    let endpoint: Endpoint | undefined;
    let files: TranscriptFiles | undefined;
    let usage: ModelUsage | undefined;
    const estimate = new UsageEstimate();
    try {
      signal.throwIfAborted();
      endpoint = await withHeaders(await resolveEndpoint(target, env, signal), target, env);
      const { origin } = endpoint;
      const adapter = await loadAdapter(target);
      files = new TranscriptFiles(request.messages, { target, takesType: adapter.takesType });
      const transcript = workarounds.editMessages(files.render(leftOut));
      const messages = rebuildTurns(transcript, (turn) => adapter.rebuild(turn, target));
      const prompt = workarounds.editPrompt(preparePrompt({ ...request, messages }, adapter.dialect));
      estimate.countFiles(messages);
      await confirm?.();
      signal.throwIfAborted();
      const limits = new TimeLimits(clock, signal, { streamed: onText !== undefined, attempt });
      const onContent = (): void => limits.noteContent();
      const ask = (plain: Request): Request => workarounds.editRequest(adapter.streaming.ask(plain));
      const listener = onText && {
        streaming: { ...adapter.streaming, ask },
        onText: target.baseURL === undefined ? onText : skippingThinkBlock(onText),
        onContent,
      };
      const body = await exchange(
        endpoint,
        limits.signal,
        (post) =>
          adapter.send(prompt, (built) =>
            post(workarounds.editRequest({ ...built, body: withSettings(built.body, request, origin) })),
          ),
        estimate,
        listener,
      ).finally(() => limits.end());
      const reported = adapter.readUsage(body);
      // Some compatible servers report zeros, which no real request costs.
      usage = reported && totalTokens(reported) > 0 ? reported : estimate.ofBody(body);
      const response = workarounds.record(readResponse(adapter, prompt, body));
      return { outcome: { ok: true, value: { ...response, ...(usage && { usage }) }, ...spent(usage) } };
    } catch (error) {
      signal.throwIfAborted();
      usage ??= estimate.ofBrokenStream();
      const outcome = { ...faultOf(error, target, endpoint?.secrets ?? []), ...spent(usage) };
      return { outcome, files, ...(error instanceof CallFailure && { failure: error }) };
    }
  }

  /** Sends again for as long as a failure calls for a new workaround. The usage is that of all the requests. */
  async function sendWithWorkarounds(
    request: ModelRequest,
    leftOut: readonly string[],
    workarounds: Workarounds,
    options: Options,
  ): Promise<Sent> {
    const onText = workarounds.allowsStreaming ? options.onText : undefined;
    const sent = await send(request, leftOut, workarounds, { ...options, onText });
    if (!sent.failure || !workarounds.learnFrom(sent.failure, { streamed: onText !== undefined }))
      return sent;
    const next = await sendWithWorkarounds(request, leftOut, workarounds, { ...options, confirm: undefined });
    return { ...next, outcome: { ...next.outcome, ...spent(sumOf(sent.outcome.usage, next.outcome.usage)) } };
  }

  return {
    async generate(request, options) {
      const workarounds = new Workarounds(request);
      const { outcome: first, files } = await sendWithWorkarounds(request, [], workarounds, options);
      if (first.ok || !files) return first;
      const shown = files.shown().flat();
      if (shown.length === 0 || !mayBeAboutFiles(first, request, shown)) return first;
      let fault = first;
      for (const digests of files.suspects()) {
        const { outcome } = await sendWithWorkarounds(request, digests, workarounds, {
          ...options,
          confirm: undefined,
        });
        if (outcome.ok) {
          const refusedFiles = { model: request.target.model, digests, error: providerWords(first) };
          return { ...outcome, value: { ...outcome.value, refusedFiles } };
        }
        fault = outcome;
        if (!mayBeAboutFiles(fault, request, shown)) break;
      }
      return fault;
    },
  };
}

/** A server may quote the request that it refuses, files and all. */
function providerWords({ error }: Fault): string {
  return cut(error.message, REFUSAL_CHARS);
}

/** Cached tokens have prices of their own, also in a turn that failed. */
function spent(usage: ModelUsage | undefined): Pick<Outcome, 'usage'> {
  if (!usage) return {};
  const { reasoningTokens: _, ...billed } = usage;
  return { usage: billed };
}

function sumOf(first: ModelUsage | undefined, second: ModelUsage | undefined): ModelUsage | undefined {
  if (!first || !second) return first ?? second;
  const cacheReadTokens = (first.cacheReadTokens ?? 0) + (second.cacheReadTokens ?? 0);
  const cacheWriteTokens = (first.cacheWriteTokens ?? 0) + (second.cacheWriteTokens ?? 0);
  return {
    ...addUsage(first, second),
    ...(cacheReadTokens > 0 && { cacheReadTokens }),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
  };
}

function faultOf(error: unknown, target: ModelTarget, secrets: readonly string[]): Fault {
  if (error instanceof PawlError) return { ok: false, error: error.failure };
  // Anything else is an SDK that would not build the request.
  const failure = error instanceof CallFailure ? error : new CallFailure('bad_request', messageOf(error));
  return failure.toFault(target, secrets);
}

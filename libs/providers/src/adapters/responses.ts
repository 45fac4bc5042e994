import type { JsonObject, Message, ModelTarget, Part, ToolCall } from '@pawl/kernel';
import type OpenAI from 'openai';
import { z } from 'zod';
import { CallFailure } from '../failure.ts';
import { dataURL, labelled } from '../files/attach.ts';
import { embeddedFailure, quote } from '../http-failure.ts';
import { streaming } from '../streams/responses.ts';
import type { Adapter } from './adapter.ts';
import { anyJson, label, parseBody, withoutNulls } from './body.ts';
import { CallIds, callName, readTextCall, replayName } from './calls.ts';
import { dialect, pdfName, takesType, usageReader } from './openai.ts';
import { checkStop, NO_STOP_REASON, type StopReasons } from './stop.ts';
import { countingTotal } from './usage.ts';

/** The API refuses a lower cap. */
const MIN_OUTPUT_TOKENS = 16;
/** The API refuses a longer `call_id`. One in which a gateway carries Gemini's signature must go back to it whole. */
const CALL_ID = /^.{1,64}$|__thought__/;

/** A response's `status`, or the reason that it gives for being incomplete. */
const STOP_REASONS: StopReasons = {
  completed: null,
  failed: 'malformed',
  incomplete: 'truncated',
  max_output_tokens: 'truncated',
  max_messages: 'truncated',
  reasoning_deadline_exceeded: 'truncated',
  content_filter: 'refused',
};

const Ending = z.object({
  id: label,
  model: label,
  status: label,
  incomplete_details: z.object({ reason: label }).nullish(),
  error: anyJson,
});
const Output = z.object({ output: z.array(z.looseObject({ type: z.string() })) });
const FunctionCall = z.object({ name: callName, arguments: anyJson });
const OutputMessage = z.object({
  phase: label,
  content: z.array(z.object({ type: z.string(), text: label, refusal: label })),
});

const readUsage = usageReader('input_tokens', 'output_tokens');

/** The Responses API, with nothing stored at OpenAI. `raw` is the turn's output items. */
export const adapter: Adapter = {
  dialect,
  streaming,
  takesType,

  send({ target: { model, maxTokens }, system, tools, messages, outputSchema }, post) {
    const ids = new CallIds();
    // Unless told otherwise, the API makes a tool strict, and its optional fields mandatory.
    const offers = tools.map(({ name, description, schema }) => ({
      type: 'function' as const,
      name,
      description,
      parameters: schema,
      strict: false,
    }));
    const body: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
      model,
      store: false,
      ...(maxTokens !== undefined && { max_output_tokens: outputCap(maxTokens) }),
      ...(system && { instructions: system }),
      ...(offers.length > 0 && { tools: offers }),
      ...(outputSchema && {
        text: { format: { type: 'json_schema', name: 'answer', schema: outputSchema, strict: true } },
      }),
      input: messages.flatMap((message) => render(message, ids)),
    };
    return post({ path: '/responses', body: body as unknown as JsonObject });
  },

  readUsage: countingTotal(readUsage),

  readTurn(body, target) {
    const ending = parseBody(Ending, body);
    const finishReason = readStop(ending);
    if (target.baseURL !== undefined) checkOutputCap(body, target);
    const { output } = parseBody(Output, body);

    const calls: ToolCall[] = [];
    // The API refuses a reasoning item that nothing follows.
    const replayable = output.slice(0, output.findLastIndex((item) => item.type !== 'reasoning') + 1);
    const raw = replayable.map((item) => {
      if (item.type !== 'function_call') return withoutNulls(item);
      const { name, arguments: args } = parseBody(FunctionCall, item);
      const { call, replay } = readTextCall(name, args);
      calls.push(call);
      return withoutNulls({ ...item, name, arguments: replay });
    });
    const messages = output
      .filter((item) => item.type === 'message')
      .map((item) => parseBody(OutputMessage, item));
    return { text: readText(messages), calls, raw, finishReason, id: ending.id, model: ending.model };
  },

  // An item with an `id` would need the reasoning item that came before it.
  rebuild: ({ text, calls }) => [
    ...(text ? [{ role: 'assistant', content: text }] : []),
    ...calls.map(({ name, args }) => ({ type: 'function_call', name, arguments: JSON.stringify(args) })),
  ],
};

function outputCap(maxTokens: number): number {
  return Math.max(maxTokens, MIN_OUTPUT_TOKENS);
}

/** llama.cpp calls a turn that it cut `completed`. A count above the cap is from a server that did not cut there. */
function checkOutputCap(body: unknown, { maxTokens, providerOptions }: ModelTarget): void {
  const { max_output_tokens: cap = maxTokens && outputCap(maxTokens) } = providerOptions ?? {};
  if (typeof cap === 'number' && readUsage(body)?.outputTokens === cap)
    throw new CallFailure('truncated', `All ${cap} output tokens were used.`);
}

function readStop({ status = NO_STOP_REASON, incomplete_details, error }: z.infer<typeof Ending>): string {
  if (error && status !== 'completed' && status !== 'incomplete') throw embeddedFailure(error);
  checkStop(
    STOP_REASONS,
    (status === 'incomplete' ? incomplete_details?.reason : null) ?? status,
    error ? quote(error) : undefined,
  );
  return status;
}

/** A model may comment on its work before it answers. The answer is then the text of the turn. */
function readText(messages: z.infer<typeof OutputMessage>[]): string {
  const refusal = messages.flatMap((message) => message.content).find((part) => part.type === 'refusal');
  if (refusal) throw new CallFailure('refused', `refusal: ${refusal.refusal ?? ''}`);
  const answers = messages.filter((message) => message.phase === 'final_answer');
  const parts = (answers.length > 0 ? answers : messages).flatMap((message) => message.content);
  return parts.map((part) => part.text ?? '').join('');
}

function render(message: Message, ids: CallIds): OpenAI.Responses.ResponseInputItem[] {
  switch (message.role) {
    case 'user':
      return [{ role: 'user', content: message.parts?.map(renderPart) ?? message.text }];
    case 'assistant':
      return (message.response.raw as unknown as OpenAI.Responses.ResponseInputItem[]).map((item) =>
        item.type === 'function_call'
          ? {
              ...item,
              call_id: ids.assign(CALL_ID.test(item.call_id) ? item.call_id : ''),
              name: replayName(item.name),
            }
          : item,
      );
    case 'tool':
      return ids.answer(message.results).map(({ id, content, files }) => {
        const parts: Part[] | undefined = files && [
          { type: 'text', text: content },
          ...files.flatMap(labelled),
        ];
        return { type: 'function_call_output', call_id: id, output: parts?.map(renderPart) ?? content };
      });
  }
}

function renderPart(part: Part): OpenAI.Responses.ResponseInputContent {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  return part.mediaType === 'application/pdf'
    ? { type: 'input_file', filename: pdfName(part), file_data: dataURL(part) }
    : { type: 'input_image', detail: 'auto', image_url: dataURL(part) };
}

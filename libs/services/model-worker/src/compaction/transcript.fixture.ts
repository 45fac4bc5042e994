import { askWithinWindow } from './ask.ts';
import { renderRequest } from './render.ts';
import { isSummaryRequest } from './summary.ts';

export const user = (text, rest?) => ({ role: 'user', text, ...rest });
export const said = (text, rest?) => ({
  role: 'assistant',
  response: { text, calls: [], raw: [{ signed: true }], finishReason: 'stop', ...rest },
});
function resultOf(call) {
  const result = { isError: false, ...call };
  delete result.name;
  delete result.args;
  return result;
}
/** A turn with these calls, and their results. */
export const called = (...calls) => [
  said('', { calls: calls.map(({ name = 'pay__send', args = {} }) => ({ name, args })) }),
  { role: 'tool', results: calls.map(resultOf) },
];
export const chat = (exchanges) =>
  Array.from({ length: exchanges }, (_, n) => [
    user(`Question ${n}. ${'q'.repeat(300)}`),
    said('a'.repeat(300)),
  ]).flat();

export const answer = (text, usage?) => ({ ok: true, value: said(text).response, usage });
export const fault = (reason, rest?) => ({
  ok: false,
  error: { code: 'LLM_ERROR', reason, message: '' },
  ...rest,
});

/** One attempt of a worker. `messages` are what the model is shown afterwards, before and after it is rendered. */
export async function attempt(earlier, own, { contextTokens, turn, summary } = {}) {
  const request = {
    target: { provider: 'openai', model: 'm' },
    system: '',
    tools: [],
    messages: [...earlier, ...own],
  };
  const [turns, summaries] = [[], []];
  const ask = async (sent, { isTurn }) => {
    if (isTurn === isSummaryRequest(sent)) throw new Error('A summary must not be streamed as a turn.');
    (isTurn ? turns : summaries).push(sent);
    return isTurn ? (turn?.(sent) ?? answer('Done.')) : (summary?.(sent) ?? answer('They talked.'));
  };
  const outcome = await askWithinWindow(
    { request, contextTokens, promptIndex: earlier.length, mayRecall: true },
    ask,
  );
  const { compaction } = outcome.value ?? {};
  const { before, promptNumber, after } = compaction?.transcript ?? {};
  const messages = compaction ? [...before, { ...own[0], number: promptNumber }, ...after] : request.messages;
  const shown = renderRequest({ ...request, messages }, true).request;
  return { outcome, compaction, turns, summaries, messages, shown };
}

export const resultsIn = ({ messages }) =>
  messages.flatMap(({ results = [] }) => results.map(({ content }) => content));
export const digestIn = (messages) => messages.find(({ digest }) => digest);

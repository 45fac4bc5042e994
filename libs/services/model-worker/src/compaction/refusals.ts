import type { NumberedMessage, TranscriptMessage } from '@pawl/agent';
import type { Fault, ModelRequest } from '@pawl/kernel';

// What a provider would not take is recorded on the turn that it then gave, so that later requests leave it out.

/** Whether a request whose only tool was `pawl:recall` might succeed without it. llama.cpp refuses tools with a 500. */
export function mayBeAboutTools({ error }: Fault): boolean {
  return (
    error.reason === 'bad_request' || (error.reason === 'unavailable' && /\btools\b/.test(error.message))
  );
}

/** Whether the agent has no tools, and its model has refused `pawl:recall` since the last compaction. */
export function hasRefusedRecall({ target, tools, messages }: ModelRequest): boolean {
  const refused = (message: TranscriptMessage): boolean =>
    message.role === 'assistant' && message.response.refusedRecall === target.model;
  return tools.length === 0 && messages.some(refused);
}

/** Gives a turn that is kept the model's refusals of files in `messages`, whose turns may be summarised. */
export function withRefusedFiles(
  turn: NumberedMessage,
  messages: readonly TranscriptMessage[],
  model: string,
): NumberedMessage {
  const refusals = messages
    .flatMap((message) => (message.role === 'assistant' ? (message.response.refusedFiles ?? []) : []))
    .filter((refusal) => refusal.model === model);
  const latest = refusals.at(-1);
  if (!latest || turn.role !== 'assistant') return turn;
  const digests = [...new Set(refusals.flatMap((refusal) => refusal.digests))];
  return { ...turn, response: { ...turn.response, refusedFiles: { ...latest, digests } } };
}

import type { NumberedMessage, TranscriptMessage } from '@pawl/agent';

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

import type { Signals } from '@pawl/ports';
import { decodeTextPiece, type TextPiece } from '@pawl/protocol';
import { repeatedTextTopic, repeatRequestTopic, textTopic } from './live-text.ts';

/** The text of one attempt at a model call, from its beginning and without a gap. */
export type Draft = Omit<TextPiece, 'offset'>;

/**
 * Yields what a run's model has written in its present call, whenever that has changed, until the signal aborts.
 * The worker is asked for what was missed, and a slow reader just gets a longer draft.
 */
export async function* followDrafts(
  signals: Signals,
  runId: string,
  signal: AbortSignal,
): AsyncGenerator<Draft> {
  const heard: { draft?: Draft; wake?: () => void } = {};
  const wake = (): void => heard.wake?.();
  // If the request is lost, the next piece shows the same gap.
  const askForRepeat = (): void =>
    void signals.dispatch([{ kind: 'signal', topic: repeatRequestTopic(runId) }]).catch(() => undefined);
  const onPiece = (body: Uint8Array): void => {
    const draft = withPiece(heard.draft, decodeTextPiece(body));
    if (!draft) {
      askForRepeat();
      return;
    }
    heard.draft = draft;
    wake();
  };

  const listeners = [textTopic(runId), repeatedTextTopic(runId)].map((topic) =>
    signals.listen(topic, onPiece),
  );
  signal.addEventListener('abort', wake);
  try {
    askForRepeat();
    let given: Draft | undefined;
    while (!signal.aborted) {
      if (heard.draft && heard.draft !== given) yield (given = heard.draft);
      else await new Promise<void>((resolve) => (heard.wake = resolve));
    }
  } finally {
    signal.removeEventListener('abort', wake);
    for (const stopListening of listeners) stopListening();
  }
}

/** Nothing if the piece would leave a gap. One that contradicts the draft is from a worker that has begun again. */
function withPiece(draft: Draft | undefined, { offset, text, ...call }: TextPiece): Draft | undefined {
  const isSameAttempt = draft?.effectId === call.effectId && draft.attempt === call.attempt;
  const before = isSameAttempt ? draft.text : '';
  if (offset > before.length) return undefined;
  return before.startsWith(text, offset) ? draft : { ...call, text: before.slice(0, offset) + text };
}

import { demand, sign, type Turn } from './format.ts';
import type { SeenMessage, SeenRequest } from './script.ts';

/** Every call is answered in the next message, in order, and nothing else is. */
export function checkPairing(messages: readonly SeenMessage[]): void {
  for (let index = 0; index <= messages.length; index += 1) {
    const [before, message] = [messages[index - 1], messages[index]];
    const calls = before?.role === 'assistant' ? before.calls : [];
    const results = message?.role === 'tool' ? message.results : [];
    demand(results.length >= calls.length, 'A call has no result directly after it');
    demand(
      results.every((result, position) => position < calls.length && result.id === calls[position]?.id),
      'A result has no matching call',
    );
  }
}

export function checkUniqueIds(messages: readonly SeenMessage[]): void {
  const ids = messages
    .flatMap((message) => (message.role === 'assistant' ? message.calls : []))
    .map(({ id }) => id);
  demand(new Set(ids).size === ids.length, 'Call ids must be unique');
}

/**
 * A signature shows that reasoning was altered. To see that it was left out takes a record of what was sent.
 * A provider knows its own turn by the ids of its calls: any other turn may come without reasoning.
 */
export class ReasoningRecord {
  /** For each turn as a client sees it, whether it always had reasoning. */
  readonly #reasoned = new Map<string, boolean>();

  note(request: SeenRequest, turn: Turn): void {
    if (!turn.calls.some(({ id }) => id)) return;
    const key = keyOf(request, request.messages.length, turn);
    this.#reasoned.set(key, turn.reasoning !== undefined && this.#reasoned.get(key) !== false);
  }

  check(request: SeenRequest): void {
    request.messages.forEach((message, position) => {
      if (message.role !== 'assistant' || message.reasoned) return;
      demand(!this.#reasoned.get(keyOf(request, position, message)), "A turn's reasoning is missing");
    });
  }
}

function keyOf(
  { format, model }: SeenRequest,
  position: number,
  turn: { text: string; calls: readonly { id: string | undefined; name: string }[] },
): string {
  return sign(format, model, position, turn.text, ...turn.calls.flatMap(({ id, name }) => [id, name]));
}

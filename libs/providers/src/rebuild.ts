import type { Json, JsonObject, Message, ModelResponse } from '@pawl/kernel';

/** What any provider takes of a turn that it did not write. It has text, or calls, or both. */
export interface PlainTurn {
  /** Empty, or else not blank. */
  readonly text: string;
  readonly calls: readonly { readonly name: string; readonly args: JsonObject }[];
}

/** Only its author can resume a paused turn, and many models refuse a transcript that ends on a turn. */
const GO_ON: Message = { role: 'user', text: 'Go on from exactly where you stopped, and repeat nothing.' };

/**
 * Gives each turn whose `raw` is null one in the wire format at hand. What a turn becomes stays the same as
 * the transcript grows, because later reasoning is signed over it.
 */
export function rebuildTurns(messages: readonly Message[], rawOf: (turn: PlainTurn) => Json): Message[] {
  let pausedText = '';
  return messages.flatMap((message, position) => {
    if (!lacksRaw(message)) return [message];
    const { response } = message;
    const text = pausedText + response.text;
    const next = messages[position + 1];
    const resumed = response.paused && lacksRaw(next);
    pausedText = resumed ? text : '';
    if (resumed) return [];

    const turn = plainTurn({ ...response, text });
    if (turn.text === '' && turn.calls.length === 0) return [];
    const rebuilt: Message = { role: 'assistant', response: { ...response, text, raw: rawOf(turn) } };
    return response.paused && next?.role !== 'user' ? [rebuilt, GO_ON] : [rebuilt];
  });
}

function lacksRaw(
  message: Message | undefined,
): message is Message & { role: 'assistant'; response: { raw: null } } {
  return message?.role === 'assistant' && message.response.raw === null;
}

function plainTurn({ text, calls }: ModelResponse): PlainTurn {
  return {
    text: text.trim() === '' ? '' : text,
    calls: calls.map((call) => ({ name: safeName(call.name), args: 'args' in call ? call.args : {} })),
  };
}

/** A model may have called a name that it made up, and that another provider refuses even in a past turn. */
function safeName(name: string): string {
  return name
    .replace(/[^\w-]/g, '_')
    .replace(/^(?![a-zA-Z_])/, '_')
    .slice(0, 64);
}

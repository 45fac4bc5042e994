import type { Format, Turn } from './format.ts';
import type { TurnReply } from './script.ts';

/** Fills in what a script left out. */
export function completeTurn(reply: TurnReply, format: Format, serial: number): Turn {
  const { text = '', reasoning, usage = { inputTokens: 10, outputTokens: 5 } } = reply;
  const calls = (reply.calls ?? []).map(({ name, args = {}, rawArgs, id }, position) => ({
    id: id === undefined ? `call_${serial}_${position}` : (id ?? undefined),
    name,
    args: rawArgs ?? args,
    argsText: rawArgs ?? JSON.stringify(args),
  }));
  const ending = reply.stop ?? (calls.length > 0 ? 'calls' : 'text');
  const stop = typeof ending === 'string' ? format.stops[ending] : ending.raw;
  if (stop === undefined) throw new Error(`The ${format.name} format has no stop ${JSON.stringify(ending)}`);
  return { serial, text, calls, reasoning, usage: usage ?? undefined, stop };
}

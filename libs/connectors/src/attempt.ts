import { cut, LIMITS, messageOf, type Fault, type JsonObject, type Outcome } from '@pawl/kernel';
import type { Tool } from './compile.ts';
import type { CallContext } from './define.ts';
import { toJson } from './to-json.ts';

/** Validates, runs, and turns whatever happens into an outcome. Never rejects. */
export async function attempt(tool: Tool, args: JsonObject, call: CallContext): Promise<Outcome> {
  const { name } = tool.capability;
  try {
    // The caller caches the arguments and the context, so the handler gets copies.
    const parsed = await tool.parse(structuredClone(args));
    if ('problems' in parsed) {
      return fault('TOOL_INVALID_ARGUMENTS', `Invalid arguments for ${name}: ${parsed.problems.join('; ')}`);
    }
    call.signal.throwIfAborted();
    return returned(name, await tool.run(parsed.args, { ...call, context: structuredClone(call.context) }));
  } catch (error) {
    return thrown(name, error);
  }
}

export function fault(code: string, message: string): Fault {
  const fit = (text: string): string => cut(text, LIMITS.errorChars).toWellFormed();
  return { ok: false, error: { code: fit(code), message: fit(message) } };
}

function returned(tool: string, value: unknown): Outcome {
  try {
    return { ok: true, value: toJson(value) };
  } catch (error) {
    return fault('TOOL_INVALID_RESULT', `${tool} ran, but its result cannot be used: ${messageOf(error)}`);
  }
}

/** Goes by shape, as the error may come from another copy of Pawl, or from none. */
function thrown(tool: string, error: unknown): Fault {
  const { name, code, message = error } = Object(error) as Record<string, unknown>;
  const text = typeof message === 'string' && message !== '' ? message : `${tool} failed without a message`;
  const coded = typeof code === 'number' || (typeof code === 'string' && code !== '');
  if (name === 'ToolError' && coded) return fault(String(code), text);
  return { ...fault('TOOL_FAILED', text), retry: 'transient' };
}

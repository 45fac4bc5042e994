import { cut, LIMITS, messageOf, type Fault, type JsonObject, type Outcome } from '@pawl/kernel';
import type { Redactor } from '@pawl/secrets';
import type { Tool } from './compile.ts';
import type { CallContext } from './define.ts';
import { RetryableError } from './retryable-error.ts';
import { toJson } from './to-json.ts';

/** Validates, runs, and turns whatever happens into an outcome that holds no secret. Never rejects. */
export async function attempt(
  tool: Tool,
  args: JsonObject,
  call: CallContext,
  redactor: Redactor,
  confirm?: () => Promise<void>,
): Promise<Outcome> {
  const { name } = tool.capability;
  const parsed = await parseArguments(tool, args, redactor);
  if (!parsed.ok) return parsed;
  try {
    await confirm?.();
    call.signal.throwIfAborted();
    // The caller caches the context and the arguments, so the handler gets copies.
    const value: unknown = await tool.run(parsed.value, { ...call, context: structuredClone(call.context) });
    return returned(name, value, redactor);
  } catch (error) {
    return thrown(name, error, redactor);
  }
}

/** The handler's own copy of the arguments. Never rejects, though a schema's code may throw. */
export async function parseArguments(
  tool: Tool,
  args: JsonObject,
  redactor: Redactor,
): Promise<Outcome<unknown>> {
  const { name } = tool.capability;
  try {
    const parsed = await tool.parse(structuredClone(args));
    if ('args' in parsed) return { ok: true, value: parsed.args };
    return fault(
      'TOOL_INVALID_ARGUMENTS',
      redactor.hide(`Invalid arguments for ${name}: ${parsed.problems.join('; ')}`),
    );
  } catch (error) {
    const failure = thrown(name, error, redactor);
    return failure.retry ? { ...failure, safeToRepeat: true } : failure;
  }
}

export function fault(code: string, message: string): Fault {
  const fit = (text: string): string => cut(text, LIMITS.errorChars).toWellFormed();
  return { ok: false, error: { code: fit(code), message: fit(message) } };
}

function returned(tool: string, value: unknown, redactor: Redactor): Outcome {
  redactor.refreshFolder();
  try {
    return { ok: true, value: redactor.hideIn(toJson(value)) };
  } catch (error) {
    return fault(
      'TOOL_INVALID_RESULT',
      `${tool} ran, but its result cannot be used: ${redactor.hide(messageOf(error))}`,
    );
  }
}

/** Goes by shape, as the error may come from another copy of Pawl, or from none. */
function thrown(tool: string, error: unknown, redactor: Redactor): Fault {
  redactor.refresh();
  const { name, code, message = error } = Object(error) as Record<string, unknown>;
  const text =
    typeof message === 'string' && message !== ''
      ? redactor.hide(message)
      : `${tool} failed without a message`;
  if (error instanceof RetryableError) return { ...fault(error.code, text), ...error.advice };
  const coded = typeof code === 'number' || (typeof code === 'string' && code !== '');
  if (name === 'ToolError' && coded) return fault(redactor.hide(String(code)), text);
  return { ...fault('TOOL_FAILED', text), retry: 'transient' };
}

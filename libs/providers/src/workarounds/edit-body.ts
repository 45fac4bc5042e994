import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

/** A turn with no content of its own, for a chat template that wants one between two others. */
const FILLER = { role: 'assistant', content: 'Understood.' };

/** Removes a field from the objects at these paths, such as `tools.function`. A path passes through lists. */
export function withoutField(body: JsonObject, field: string, paths: readonly string[]): JsonObject {
  const remove = (value: Json | undefined, steps: readonly string[]): Json | undefined => {
    if (Array.isArray(value)) return value.map((item) => remove(item, steps) ?? null);
    const [step = field, ...rest] = steps;
    if (!isJsonObject(value) || !Object.hasOwn(value, step)) return value;
    const { [step]: member, ...others } = value;
    return steps.length === 0 ? others : { ...value, [step]: remove(member, rest) };
  };
  return paths.reduce((edited, path) => remove(edited, path ? path.split('.') : []) as JsonObject, body);
}

/** Puts a turn before each user message that follows another, or a tool's result. */
export function withAlternatingRoles(body: JsonObject): JsonObject {
  const key = 'messages' in body ? 'messages' : 'input';
  const messages = body[key] as JsonObject[] | undefined;
  if (!messages) return body;
  const alternating = messages.flatMap((message, position) => {
    const { role, type } = messages[position - 1] ?? {};
    const followsInput = role === 'user' || role === 'tool' || type === 'function_call_output';
    return message.role === 'user' && followsInput ? [FILLER, message] : [message];
  });
  return { ...body, [key]: alternating };
}

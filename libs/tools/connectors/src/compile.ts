import { inspect } from 'node:util';
import { isJsonObject, LIMITS, messageOf, NAMESPACE, PawlError, type Capability } from '@pawl/kernel';
import type { CallContext } from './define.ts';
import { compileInput, type Input } from './input.ts';

/** One operation, checked and ready to call. */
export interface Tool {
  readonly capability: Capability;
  /** Undefined if the operation does not say. */
  readonly repeatable: boolean | undefined;
  readonly timeoutSeconds: number;
  readonly parse: Input['parse'];
  readonly run: (args: unknown, call: CallContext) => unknown;
}

/** Namespaces whose tools Pawl serves itself. */
export const RESERVED_NAMESPACES = ['agent', 'ai', 'workflow', 'subagent', 'process', 'case', 'pawl'];

export function invalidConnector(message: string, options?: ErrorOptions): PawlError {
  return new PawlError('INVALID_CONNECTOR', message, options);
}

/** Checks a connector, which may come from untyped code. Its tools are in order of name. */
export function compileConnector(connector: unknown): { namespace: string; tools: Tool[] } {
  const { namespace, operations } = fields('A connector', connector, ['namespace', 'operations']);
  checkName("A connector's namespace", namespace);
  if (RESERVED_NAMESPACES.includes(namespace)) {
    throw invalidConnector(
      `The namespace "${namespace}" is reserved. Choose none of ${RESERVED_NAMESPACES.join(', ')}.`,
    );
  }
  if (!isJsonObject(operations) || Object.keys(operations).length === 0) {
    throw invalidConnector(
      `The connector "${namespace}" needs operations: an object with at least one, by name.`,
    );
  }
  const tools = Object.keys(operations)
    .sort()
    .map((name) => {
      checkName(`The name of an operation of "${namespace}"`, name);
      return compileOperation(`${namespace}:${name}`, operations[name]);
    });
  return { namespace, tools };
}

function compileOperation(name: string, operation: unknown): Tool {
  const keys = ['description', 'input', 'repeatable', 'readOnly', 'timeoutSeconds', 'run'];
  const { description, input, run, ...flags } = fields(`The operation ${name}`, operation, keys);
  if (typeof description !== 'string' || description.trim() === '') {
    throw invalidConnector(`The operation ${name} needs a description, which tells the model what it does.`);
  }
  if (typeof run !== 'function') throw invalidConnector(`The operation ${name} needs a run function.`);
  const repeatable = readRepeatable(name, flags);
  const timeoutSeconds = readTimeout(name, flags);
  try {
    const { schema, parse } = compileInput(input);
    return {
      capability: {
        name,
        description: description.toWellFormed(),
        schema,
        ...(flags.readOnly === true && { readOnly: true }),
      },
      repeatable,
      timeoutSeconds,
      parse,
      run: run.bind(operation) as Tool['run'],
    };
  } catch (cause) {
    throw invalidConnector(`The input of ${name} ${messageOf(cause)}.`, { cause });
  }
}

function readRepeatable(name: string, flags: Record<string, unknown>): boolean | undefined {
  const [repeatable, readOnly] = ['repeatable', 'readOnly'].map((key) => {
    const flag = flags[key];
    if (flag === undefined || typeof flag === 'boolean') return flag;
    throw invalidConnector(`The operation ${name} has ${key}: ${inspect(flag)}. Use true or false.`);
  });
  if (readOnly && repeatable === false) {
    throw invalidConnector(
      `The operation ${name} has readOnly: true and repeatable: false. What changes nothing may repeat, so remove one of them.`,
    );
  }
  return readOnly ? true : repeatable;
}

function readTimeout(
  name: string,
  { timeoutSeconds: seconds = LIMITS.toolAttemptSeconds }: Record<string, unknown>,
): number {
  if (typeof seconds === 'number' && seconds > 0 && seconds <= LIMITS.longestToolAttemptSeconds)
    return seconds;
  throw invalidConnector(
    `The operation ${name} has timeoutSeconds: ${inspect(seconds)}. Use a number above 0, up to ${LIMITS.longestToolAttemptSeconds}.`,
  );
}

/** An unknown key is refused, since its author expects it to have an effect. */
function fields(subject: string, value: unknown, keys: readonly string[]): Record<string, unknown> {
  const known = keys.join(', ');
  if (!isJsonObject(value)) throw invalidConnector(`${subject} must be an object with the keys ${known}.`);
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown === undefined) return value;
  throw invalidConnector(`${subject} has the unknown key "${unknown}". The keys are ${known}.`);
}

function checkName(subject: string, name: unknown): asserts name is string {
  if (typeof name === 'string' && NAMESPACE.test(name)) return;
  throw invalidConnector(
    `${subject} is ${inspect(name)}. Use a letter, then up to 63 letters, digits, "_" or "-".`,
  );
}

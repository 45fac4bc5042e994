export type Environment = Record<string, string | undefined>;

/** A blank variable counts as unset. */
export function readVariable(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim();
  return value === '' ? undefined : value;
}

/** A definition's name. It holds nothing that a subject, a key or a URL would read as syntax. */
export const REF = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/;

/** A process or a case is named by its XML id, which may also have dots and a leading underscore. */
export const MODEL_REF = /^\w[\w.-]{0,127}$/;

const VERSION = /^[1-9]\d{0,8}$/;

/** Reads `name` or `name@3`. */
export function parseRef(ref: string, names = REF): { name: string; version?: number } | undefined {
  const [name = '', version, extra] = ref.split('@', 3);
  if (!names.test(name) || extra !== undefined) return undefined;
  if (version === undefined) return { name };
  return VERSION.test(version) ? { name, version: Number(version) } : undefined;
}

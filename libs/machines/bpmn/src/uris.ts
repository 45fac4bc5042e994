/** Messages and signals travel as the kernel's signals. A key of 7 and one of "7" are the same. */
export function messageUri(name: string, key?: string | number): string {
  return `message:${(key === undefined ? [name] : [name, key]).map(encodeURIComponent).join('/')}`;
}

export function signalUri(name: string): string {
  return `signal:${name}`;
}

/** Whether this is the URI of a message with this name, under any key. */
export function isMessageNamed(uri: string, name: string): boolean {
  return uri === messageUri(name) || uri.startsWith(`${messageUri(name)}/`);
}

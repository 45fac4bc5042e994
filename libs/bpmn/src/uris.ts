/** Messages and signals travel as the kernel's signals. A key of 7 and one of "7" are the same. */
export function messageUri(name: string, key?: string | number): string {
  return `message:${(key === undefined ? [name] : [name, key]).map(encodeURIComponent).join('/')}`;
}

export function signalUri(name: string): string {
  return `signal:${name}`;
}

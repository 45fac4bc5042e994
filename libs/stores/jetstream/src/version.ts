/** Whether a NATS server's version is 2.`minor` or later. */
export function isAtLeast(version: string, minor: number): boolean {
  const [first = 0, second = 0] = version.split('.').map(Number);
  return first > 2 || (first === 2 && second >= minor);
}

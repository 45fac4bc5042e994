export function iso(time: number): string {
  return new Date(time).toISOString();
}

export function isoIfSet(time: number | undefined): string | undefined {
  return time === undefined ? undefined : iso(time);
}

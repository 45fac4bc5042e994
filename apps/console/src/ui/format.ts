export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;

export function number(value: number): string {
  return value.toLocaleString('en');
}

/** Prices have no currency, and a turn can cost a tiny part of one unit. */
export function cost(value: number): string {
  return value.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 6 });
}

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** In its largest unit, rounded down: `3 hours`. */
export function roughly(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? ['second', 1000];
  return count(Math.max(0, Math.floor(ms / size)), unit);
}

/** As an engineer reads it: `840 ms`, `2.4 s`, `3 min 5 s`. */
export function duration(ms: number): string {
  const whole = (unit: number, within = Infinity): number => Math.floor((ms % within) / unit);
  if (ms < 1000) return `${Math.max(0, whole(1))} ms`;
  if (ms < MINUTE) return `${(whole(100) / 10).toFixed(1)} s`;
  if (ms < HOUR) return `${whole(MINUTE)} min ${whole(1000, MINUTE)} s`;
  return ms < DAY ? `${whole(HOUR)} h ${whole(MINUTE, HOUR)} min` : `${whole(DAY)} d ${whole(HOUR, DAY)} h`;
}

/** `orderId` and `order_id` as `Order ID`. */
export function words(name: string): string {
  const spaced = name
    .replace(/([a-z\d])([A-Z])(?=[a-z])/g, (_, end: string, start: string) => `${end} ${start.toLowerCase()}`)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/(?<=[^\W_])[_-](?=[^\W_])/g, ' ')
    .replace(/\b(id|url)\b/g, (word) => word.toUpperCase());
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** `refund@3` as `refund`. */
export function nameOfRef(ref: string): string {
  return ref.replace(/@\d+$/, '');
}

export function listed(names: readonly string[], type: Intl.ListFormatType = 'conjunction'): string {
  return new Intl.ListFormat('en', { type }).format(names);
}

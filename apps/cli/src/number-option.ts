import { InvalidArgumentError } from 'commander';

const SECONDS_IN: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

export function count(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

export function seconds(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)?$/.exec(text) ?? [];
  const total = Number(amount) * (SECONDS_IN[unit] ?? 1);
  if (total > 0) return total;
  throw new InvalidArgumentError('It must be a number of seconds, or a time such as 90s, 15m, 2h or 7d.');
}

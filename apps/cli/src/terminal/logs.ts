import type { Log } from '@pawl/ports';
import { say, type Style } from './output.ts';
import { indent, printable } from './text.ts';

/** One JSON object a line, on stdout. */
export async function jsonLog(): Promise<Log> {
  const { pino } = await import('pino');
  const log: Log = pino({ hooks: { streamWrite: printable } }, process.stdout);
  return log;
}

/** For a person who watches the services. */
export const readableLog: Log = {
  info: (fields, message) => say(timed(describe(fields, message))),
  warn: (fields, message) => say(timed(describe(fields, message)), 'yellow'),
  error: (fields, message) => say(timed(describe(fields, message)), 'red'),
};

/** For services that only run on behalf of a command. */
export const quietLog: Log = { info: () => undefined, warn: sayIn('yellow'), error: sayIn('red') };

function sayIn(style: Style): Log['warn'] {
  return (fields, message) => say(describe(fields, message), style);
}

function timed(text: string): string {
  const time = `${new Date().toTimeString().slice(0, 8)}  `;
  return time + indent(text, time.length).trimStart();
}

function describe({ stack, ...fields }: { stack?: string }, message: string): string {
  const details = Object.entries(fields).map(([name, value]: [string, unknown]) => {
    const plain = value instanceof Error ? value.message : value;
    return `${name}=${typeof plain === 'string' && /^\S+$/.test(plain) ? plain : JSON.stringify(plain)}`;
  });
  return [message, ...details].join('  ') + (stack === undefined ? '' : `\n${indent(stack, 2)}`);
}

import { Console } from 'node:console';
import { Writable } from 'node:stream';
import type { Log } from '@pawl/ports';
import { Redactor } from '@pawl/secrets';
import { say } from './output.ts';

/** Sends what connectors print with `console` to a log, each call as one record. */
export function sendConsoleToLog(log: Log): void {
  const record = (level: 'info' | 'warn') => (text: string) => log[level]({ text }, 'console');
  redirectConsole(record('info'), record('warn'));
}

/** Shows what connectors print with `console` on stderr, each line marked, so that none passes for Pawl's own. */
export function sendConsoleToTerminal(): void {
  const show = (text: string): void => say(text.replace(/^/gm, 'console: '), 'dim');
  redirectConsole(show, show);
}

/** A connector prints what models and other systems wrote, and may print a secret. */
function redirectConsole(out: (text: string) => void, err: (text: string) => void): void {
  let redactor: Redactor | undefined;
  const streamTo = (take: (text: string) => void): Writable =>
    new Writable({
      decodeStrings: false,
      write(text: string, _encoding, done) {
        redactor ??= new Redactor(process.env);
        redactor.refreshFolder();
        take(redactor.hide(text.replace(/\n$/, '')));
        done();
      },
    });
  // Its methods are replaced, and not the global itself, because a module may import `node:console`.
  Object.assign(console, new Console({ stdout: streamTo(out), stderr: streamTo(err), colorMode: false }));
}

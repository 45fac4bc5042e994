import { spawn } from 'node:child_process';

/**
 * Runs a shell command once this process has ended, unless the returned function is called first.
 * A shell waits for our end of a pipe to close, since test runners end their workers with signals,
 * and then no `exit` handler runs.
 */
export function afterExit(...command: string[]): () => void {
  const shell = spawn('/bin/sh', ['-c', 'read -r _; "$@"', 'sh', ...command], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  shell.unref();
  return () => shell.kill('SIGKILL');
}

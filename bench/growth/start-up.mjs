// How much longer a command takes than a Node that does nothing.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { PAWL } from '../lib/pawl.mjs';
import { median } from '../lib/report.mjs';
import { atMost } from '../lib/targets.mjs';

const cwd = fileURLToPath(new URL('../../examples/refund', import.meta.url));

export const unit = 'starts';
export const sizes = [21];
export const targets = { 'pawl --help, ms more': atMost(300), 'pawl validate, ms more': atMost(300) };

function timed(...args) {
  const start = performance.now();
  execFileSync(process.execPath, args, { cwd, stdio: 'pipe' });
  return performance.now() - start;
}

export function measure(starts) {
  const rounds = Array.from({ length: starts }, () => ({
    bare: timed('--eval', ''),
    help: timed(PAWL, '--help'),
    validate: timed(PAWL, 'validate', 'agents'),
  }));
  const [bare, help, validate] = ['bare', 'help', 'validate'].map((key) => median(rounds.map((r) => r[key])));
  return { 'node, ms': bare, 'pawl --help, ms more': help - bare, 'pawl validate, ms more': validate - bare };
}

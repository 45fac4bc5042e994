import { execFileSync } from 'node:child_process';

/** Tests that spawn `pawl` run the bundle, so it is built afresh whenever one of them is selected. */
export function setup({ vitest }) {
  const filters = vitest.filenamePattern ?? [];
  if (
    filters.length > 0 &&
    filters.every((filter) => /^(apps|libs|test\/(simulation|support))\//.test(filter))
  )
    return;
  execFileSync('npm', ['run', '--silent', 'prepare'], { stdio: 'inherit' });
}

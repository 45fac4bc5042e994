// Usage: node growth.mjs [case[:size,...]]...   (see README.md)
import { MACHINE, round, table } from './lib/report.mjs';

const CASES = [
  'start-up',
  'foreach',
  'long-run',
  'conversation',
  'workers',
  'in-flight',
  'neighbours',
  'timers',
  'waiting',
  'full-store',
  'soak',
];

const wanted = (process.argv.length > 2 ? process.argv.slice(2) : CASES).map((each) => each.split(':'));
const unknown = wanted.map(([name]) => name).find((name) => !CASES.includes(name));
if (unknown) throw new Error(`There is no case ${unknown}. The cases are ${CASES.join(', ')}.`);

for (const [name, only] of wanted) {
  // `measure` gives some figures for one of the `sizes`. A target judges a figure's values at all the sizes.
  const { unit, sizes: usual, measure, targets } = await import(`./growth/${name}.mjs`);
  const sizes = only?.split(',').map(Number) ?? usual;
  const measured = [];
  for (const size of sizes) measured.push(await measure(size));

  const body = Object.keys(measured[0]).map((figure) => {
    const values = measured.map((figures) => figures[figure]);
    const { text = '', isMet } = targets[figure] ?? {};
    const verdict = isMet ? (isMet(values) ? 'met' : 'MISSED') : '';
    if (verdict === 'MISSED') process.exitCode = 1;
    return [figure, ...values.map((value) => `${round(value)}`), text, verdict];
  });
  console.log(`${table([`${name}: ${unit}`, ...sizes.map(String), 'target', ''], body)}\n`);
}
console.log(MACHINE);

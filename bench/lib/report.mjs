import { cpus } from 'node:os';

export const MACHINE = `${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}`;

export const round = (n) => (n >= 100 ? Math.round(n) : Number(n.toFixed(n >= 10 ? 1 : 2)));

export const percentile = (numbers, p) =>
  numbers.toSorted((a, b) => a - b)[Math.ceil((p / 100) * numbers.length) - 1];

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A Markdown table, whose first column is its labels. */
export function table(head, body) {
  const widths = head.map((_, i) => Math.max(...[head, ...body].map((cells) => cells[i].length)));
  const pad = (cells) => cells.map((cell, i) => (i ? cell.padStart(widths[i]) : cell.padEnd(widths[i])));
  const rows = [pad(head), widths.map((width) => '-'.repeat(width)), ...body.map(pad)];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

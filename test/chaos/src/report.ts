import { isViolation, type Finding } from './ledger/finding.ts';
import type { Outcome } from './trial.ts';

const EXAMPLES = 10;

export function report({ faults, findings }: Outcome): string {
  const struck = [...new Set(faults.map(({ role }) => role))].sort().map((role) => {
    const kinds = faults.filter((fault) => fault.role === role).map(({ kind }) => kind);
    const times = (wanted: string): number => kinds.filter((kind) => kind === wanted).length;
    const partitions =
      times('isolation') + times('split') > 0
        ? `, isolated ${times('isolation')} and split from its peers ${times('split')}`
        : '';
    return `${role.padEnd(8)} killed ${times('kill')}, paused ${times('short pause')} briefly and ${times('long pause')} past the lease${partitions}`;
  });
  return [...struck, '', ...findings.flatMap(linesOf)].join('\n');
}

function linesOf(finding: Finding): string[] {
  const { label, cases, kind } = finding;
  const line = `${String(cases.length).padStart(6)}  ${label}${isViolation(finding) ? ': VIOLATION' : ''}`;
  const examples = kind === 'counted' ? [] : cases.slice(0, EXAMPLES);
  return [line, ...examples.map((example) => `          ${example}`)];
}

import { MODEL_REF } from '@pawl/calls';
import { MOST_ITEMS, type CaseModel } from '@pawl/cmmn';
import { many, one, readXml } from '@pawl/model-xml';
import type { Problem } from '@pawl/schema';
import { readItems } from './items.ts';
import { metamodel } from './metamodel.ts';
import { Reading } from './reading.ts';
import { refuseUnsupported } from './unsupported.ts';

export type ParsedCase =
  | { readonly ok: true; readonly model: CaseModel; readonly notices: readonly string[] }
  | { readonly ok: false; readonly problems: Problem[] };

/** Reads a CMMN 1.1 file, which holds one case. */
export async function parseCase(source: string): Promise<ParsedCase> {
  const read = await readXml(source, metamodel());
  if (!read.ok) return read;
  const { root, findings } = read;
  const [main, ...others] = many(root, 'cases');
  const plan = one(main, 'casePlanModel');
  if (!main || !plan) {
    findings.add({ message: 'The file has no case with a casePlanModel.' });
    return { ok: false, problems: findings.problems };
  }
  for (const other of others)
    findings.refuse(other, 'A file holds one case. Move this one to a file of its own.');
  const id = main.id ?? '';
  if (!MODEL_REF.test(id))
    findings.refuse(
      main,
      'Its id names the definition, and must be up to 128 letters, digits, "_", "-" and ".".',
    );

  refuseUnsupported(root, findings);
  const items = readItems(plan, new Reading(main, findings));
  if (items.length > MOST_ITEMS) findings.refuse(main, `It has more than ${MOST_ITEMS} items.`);
  if (findings.problems.length > 0) return { ok: false, problems: findings.problems };
  const model = { id, root: plan.id ?? '', items: Object.fromEntries(items.map((item) => [item.id, item])) };
  return { ok: true, model, notices: [...new Set(findings.notices)] };
}

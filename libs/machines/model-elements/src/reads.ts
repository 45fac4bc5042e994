import { isLiteral, type Term } from './term.ts';

/** CEL's `inputs` holds every variable. Unless a member is named right after it, any of them may be read. */
const ALL_INPUTS = /\binputs\b(?!\.\w|\[["'])/;

/** Whether any of the terms may read the variable. It goes by the text, so it errs towards yes. */
export function mayRead(terms: readonly Term[], name: string): boolean {
  const isWordAt = (term: Term, index: number): boolean =>
    !/\w/.test(`${term[index - 1] ?? ''}${term[index + name.length] ?? ''}`);
  return terms.some((term) => {
    if (isLiteral(term) || name === '') return false;
    for (let index = term.indexOf(name); index >= 0; index = term.indexOf(name, index + 1)) {
      if (isWordAt(term, index)) return true;
    }
    return ALL_INPUTS.test(term);
  });
}

/** The terms of a task's inputs and outputs. */
export function termsOf(mappings: {
  readonly inputs?: readonly { readonly value?: Term }[];
  readonly outputs?: readonly { readonly source?: string }[];
}): Term[] {
  const { inputs = [], outputs = [] } = mappings;
  return [...inputs.flatMap(({ value }) => value ?? []), ...outputs.flatMap(({ source }) => source ?? [])];
}

import { readJson, type Problem } from '@pawl/schema';
import { checkGraph, type Checked } from './check.ts';

export type ParsedGraph =
  (Checked & { readonly ok: true }) | { readonly ok: false; readonly problems: Problem[] };

/** Reads a workflow's file. Each problem has its line. */
export function parseGraph(source: string): ParsedGraph {
  const read = readJson(source);
  if (!read.ok) return read;
  const checked = checkGraph(read.value);
  if (checked.ok) return checked;
  return {
    ok: false,
    problems: checked.issues.map(({ path, message }) => ({ ...read.locate(path), message })),
  };
}

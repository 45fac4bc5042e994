import { createHash } from 'node:crypto';
import type { RunSummary } from '@pawl/kernel';
import type { RunQuery } from './listings.ts';

/** What the list of runs can be filtered by. These names are stored, as SQLite's columns and in the names of lists. */
export type LabelField =
  'status' | 'ref' | 'name' | 'conversation' | 'starter' | 'code' | 'incident' | 'fork' | `context.${string}`;

const LONGEST_SEARCH_VALUE = 256;
/** Of base64, so 96 bits. */
const LIST_NAME_LENGTH = 16;

/** One fact about a run. A run matches a query if it has all the labels that the query asks for. */
export interface Label {
  readonly field: LabelField;
  readonly value: string | true;
}

/** Of a run that shows an incident. */
export const INCIDENT_LABEL: Label = { field: 'incident', value: true };

export function labelsOfRun({
  status,
  ref,
  conversationId,
  startedBy,
  error,
  incident,
  forkedFrom,
  context,
}: RunSummary): Label[] {
  return labelsOf({
    status,
    ref,
    conversation: conversationId,
    starter: startedBy,
    code: (error ?? incident)?.code,
    incident: incident && true,
    fork: forkedFrom && true,
    name: ref?.split('@')[0],
    ...contextFields(context),
  });
}

/** Those that usually match fewer runs come first. */
export function labelsOfQuery({
  conversationId,
  startedBy,
  code,
  incident,
  fork,
  ref,
  status,
  context,
}: RunQuery): Label[] {
  return labelsOf({
    fork,
    conversation: conversationId,
    ...contextFields(context),
    starter: startedBy,
    code,
    incident,
    ...(ref?.includes('@') ? { ref } : { name: ref }),
    status,
  });
}

/** Whether a store with a column for each label keeps this one in a list instead, under `listName`. */
export function hasNamedList({ field }: Label): boolean {
  return field === 'fork' || field.startsWith('context.');
}

/** A search key's value as runs carry it. A long one is its digest, so that listings and results stay small. */
export function searchValue(text: string): string {
  return text.length > LONGEST_SEARCH_VALUE ? `sha256:${digestOf(text)}` : text;
}

/** Names the list of all that have these labels. Every name has the same length, and shows none of the values. */
export function listName(labels: readonly { field: string; value: Label['value'] }[]): string {
  return digestOf(labels.map(({ field, value }) => [field, value])).slice(0, LIST_NAME_LENGTH);
}

/** As JSON, text keeps even half of a surrogate pair. */
function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url');
}

function contextFields(context: RunQuery['context'] = {}): Record<`context.${string}`, string> {
  return Object.fromEntries(
    Object.entries(context).map(([key, value]) => [`context.${key}`, searchValue(value)]),
  );
}

function labelsOf(values: Partial<Record<LabelField, Label['value']>>): Label[] {
  return (Object.keys(values) as LabelField[]).flatMap((field) => {
    const value = values[field];
    return value === undefined ? [] : [{ field, value }];
  });
}

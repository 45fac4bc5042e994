import type { RunSummary } from '@pawl/kernel';
import type { RunQuery } from './listings.ts';

/** What the list of runs can be filtered by. These names are stored, as SQLite's columns and in Redis's keys. */
export type LabelField = 'status' | 'ref' | 'name' | 'conversation' | 'starter' | 'code' | 'incident';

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
}: RunSummary): Label[] {
  return labelsOf({
    status,
    ref,
    conversation: conversationId,
    starter: startedBy,
    code: (error ?? incident)?.code,
    incident: incident && true,
    name: ref?.split('@')[0],
  });
}

/** Those that usually match fewer runs come first. */
export function labelsOfQuery({ conversationId, startedBy, code, incident, ref, status }: RunQuery): Label[] {
  return labelsOf({
    conversation: conversationId,
    starter: startedBy,
    code,
    incident,
    ...(ref?.includes('@') ? { ref } : { name: ref }),
    status,
  });
}

function labelsOf(values: Partial<Record<LabelField, Label['value']>>): Label[] {
  return (Object.keys(values) as LabelField[]).flatMap((field) => {
    const value = values[field];
    return value === undefined ? [] : [{ field, value }];
  });
}

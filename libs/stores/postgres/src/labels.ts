import { createHash } from 'node:crypto';
import { INCIDENT_LABEL, type Label, type LabelField } from '@pawl/ports';

/** The labels that these tables store under another name than their own. */
const STORED_NAMES: Partial<Record<LabelField, string>> = {
  name: 'ref',
  conversation: 'conversationId',
  starter: 'startedBy',
};

/** A list is named by this much of each of its labels: 96 bits. */
export const LIST_NAME_LENGTH = 16;

/** The name of the list that holds every run. */
export const EVERY_RUN = '';

/**
 * The labels of a run's state, the rarer first. A run is listed under each of its labels, and under each pair of one
 * with one of these. The database's functions hold a copy, so a change needs a migration.
 */
export const STATE_LABELS = [
  INCIDENT_LABEL,
  ...['running', 'waiting', 'completed', 'failed', 'cancelled'].map((value): Label => ({
    field: 'status',
    value,
  })),
].map(hashLabel);

/** The lists that a run is in if, and only if, it has all these labels. */
export function listsFor(labels: readonly string[]): string[] {
  const state = STATE_LABELS.find((each) => labels.includes(each));
  const others = labels.filter((label) => label !== state);
  if (others.length === 0) return [state === undefined ? EVERY_RUN : listOf(state)];
  return others.map((label) => listOf(label) + listOf(state ?? ''));
}

export function listOf(label: string): string {
  return label.slice(0, LIST_NAME_LENGTH);
}

export function hashLabel({ field, value }: Label): string {
  return hash(STORED_NAMES[field] ?? field, value);
}

export function hashWatch(key: string): string {
  return hash('watch', key);
}

export function hashGroup(group: string): string {
  return hash('group', group);
}

/** Labels are stored hashed, because a value may hold a NUL, or be longer than an index allows. */
function hash(name: string, value: Label['value']): string {
  return createHash('sha256')
    .update(JSON.stringify([name, value]))
    .digest('base64url');
}

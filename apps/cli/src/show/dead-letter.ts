import type { DeadLetter, DeadLetterSummary, Page } from '@pawl/client';
import { commandFor, excerpt, fields, table } from '../terminal/text.ts';

const REASON_CHARS = 100;
const PREVIEW_BYTES = 2000;

export function describeDeadLetters({ items }: Page<DeadLetterSummary>): string {
  if (items.length === 0) return 'No dead letters.';
  return table([
    ['ID', 'AT', 'SOURCE', 'BYTES', 'REASON'],
    ...items.map(({ id, at, source, bytes, reason }) => [
      id,
      at,
      source,
      String(bytes),
      excerpt(reason, REASON_CHARS),
    ]),
  ]);
}

export function describeDeadLetter({ id, at, source, reason, bytes, body }: DeadLetter): string {
  return fields({
    id,
    at,
    source,
    reason,
    bytes: String(bytes),
    [bytes > PREVIEW_BYTES ? 'body begins' : 'body']: Buffer.from(body, 'base64').toString(
      'utf8',
      0,
      PREVIEW_BYTES,
    ),
    'exact bytes': `${commandFor('dead-letters show --raw', id)} > FILE`,
  });
}

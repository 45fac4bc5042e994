import {
  bytesForStarts,
  exhaustedLimit,
  isCompletelyFull,
  type Capacity,
  type StoreLimit,
} from '@pawl/ports';
import type { Check, Finding } from '../check.ts';

const MIB = 1024 * 1024;
/** The check warns once this much of what starts may take is used. */
const WARN_AT = 0.8;
const SHORTEN = 'lower streams.retentionDays';

export const capacity: Check = async (installation) => {
  const measured = await installation.capacity();
  return measured ? [judge(measured)] : [];
};

function judge(measured: Capacity): Finding {
  const [fullest] = measured.limits.toSorted((a, b) => shareUsed(b) - shareUsed(a));
  const exhausted = exhaustedLimit(measured);
  if (isCompletelyFull(measured)) {
    const message = `The store is full, so runs cannot go on. ${exhausted ? describe(exhausted) : 'Other accounts may have filled its server.'}`;
    return { status: 'fail', message, fix: fixFor(exhausted?.name ?? 'server') };
  }
  if (exhausted) {
    const message = `The store is nearly full, so starts are refused. ${describe(exhausted)}`;
    return { status: 'fail', message, fix: fixFor(exhausted.name) };
  }
  if (!fullest) {
    const message = "No limit of the store is known. A reducer finds the server's when it starts.";
    return { status: 'unknown', message };
  }
  if (shareUsed(fullest) < WARN_AT) return { status: 'ok', message: describe(fullest) };
  const message = `${describe(fullest)} After ${mebibytes(bytesForStarts(fullest))} more, starts are refused.`;
  return { status: 'warn', message, fix: fixFor(fullest.name) };
}

function shareUsed(limit: StoreLimit): number {
  return limit.usedBytes / (limit.usedBytes + bytesForStarts(limit));
}

function describe({ name, usedBytes, limitBytes }: StoreLimit): string {
  const owner = name.startsWith('PAWL_') ? name : `the ${name}`;
  return `Of the ${mebibytes(limitBytes)} that ${owner} allows, ${mebibytes(usedBytes)} are used.`;
}

function fixFor(limit: string): string {
  if (limit === 'disk') return `Free some space on the disk, or ${SHORTEN}.`;
  if (limit === 'server') return `Raise the server's max_file_store, or ${SHORTEN}.`;
  if (limit === 'account') return `Raise the account's limit on storage, or ${SHORTEN}.`;
  return `Raise streams.maxBytes or the stream's max_bytes, or ${SHORTEN}.`;
}

function mebibytes(bytes: number): string {
  return `${(bytes / MIB).toFixed(1)} MiB`;
}

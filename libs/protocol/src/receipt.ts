import type { Failure } from '@pawl/kernel';
import { readable, toFailure, wire } from './wire.ts';

export function encodeReceipt(refusal: Failure | undefined): Uint8Array {
  return wire.Receipt.encode({ refusal }).finish();
}

export function decodeReceipt(bytes: Uint8Array): { refusal?: Failure } {
  const { refusal } = readable('a receipt', () => wire.Receipt.decode(bytes));
  return { refusal: refusal ? toFailure(refusal) : undefined };
}

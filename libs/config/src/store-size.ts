import { z } from 'zod';

const UNITS = ['K', 'M', 'G', 'T'];
const SIZE = /^(\d+(?:\.\d+)?) ?([KMGT])i?B$/i;
const LEAST_BYTES = 1024 * 1024;
const DEMAND = 'must be a size of at least 1MB, such as 20GB, or a number of bytes.';

/** A size in bytes. As in the configuration of NATS, 1KB is 1024 bytes. */
export const storeSize = z
  .union([z.number(), z.string()], DEMAND)
  .transform((size) => (typeof size === 'number' ? size : bytesOf(size)))
  .refine((bytes) => Number.isSafeInteger(bytes) && bytes >= LEAST_BYTES, DEMAND);

function bytesOf(text: string): number {
  const [, amount, unit = ''] = SIZE.exec(text) ?? [];
  return Math.floor(Number(amount) * 1024 ** (UNITS.indexOf(unit.toUpperCase()) + 1));
}

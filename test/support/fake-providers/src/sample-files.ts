import { randomBytes } from 'node:crypto';
import type { FilePart } from '@pawl/kernel';

/** One grey pixel. */
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==';

export function sampleFile(name: string, mediaType: string, content: string | Buffer): FilePart {
  return { type: 'file', mediaType, data: Buffer.from(content).toString('base64'), name };
}

/** A PNG that a browser shows. Its tail is random, so that no two are alike and compression cannot hide a copy. */
export function samplePhoto(name = 'photo.png', bytes = 200): FilePart {
  const image = Buffer.from(PNG, 'base64');
  return sampleFile(name, 'image/png', Buffer.concat([image, randomBytes(bytes - image.length)]));
}

export function samplePdf(name = 'invoice.pdf'): FilePart {
  return sampleFile(name, 'application/pdf', Buffer.concat([Buffer.from('%PDF-1.7\n'), randomBytes(200)]));
}

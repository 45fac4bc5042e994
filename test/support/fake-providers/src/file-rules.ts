import { z } from 'zod';
import { demand } from './format.ts';
import type { SeenFile } from './script.ts';

const FIRST_BYTES: Partial<Record<string, RegExp>> = {
  'image/png': /^89504e47/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^47494638/,
  'image/webp': /^52494646.{8}57454250/,
  'application/pdf': /^255044462d/,
};

export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

/** Providers decode a file, and refuse one whose bytes are not of its type. */
export function checkedFile(mediaType: string, data: string): SeenFile {
  const bytes = Buffer.from(data, 'base64');
  demand(data !== '' && bytes.toString('base64') === data, 'A file is not valid base64');
  demand(
    FIRST_BYTES[mediaType]?.test(bytes.toString('hex', 0, 12)) ?? true,
    `A file does not match its media type, ${mediaType}`,
  );
  return { mediaType, data };
}

/** A `data:` URL with one of these types. */
export function dataURL(types: readonly string[]): z.ZodType<SeenFile> {
  return z.string().transform((url) => {
    const [head = '', mediaType = ''] = /^data:([^;,]+);base64,/.exec(url) ?? [];
    demand(types.includes(mediaType), `Expected a data URL of ${types.join(', ')}`);
    return checkedFile(mediaType, url.slice(head.length));
  });
}

/** What a script sees of some content. Without files it has no `files`. */
export function seenContent(content: string | readonly (string | SeenFile)[]): {
  text: string;
  files?: SeenFile[];
} {
  if (typeof content === 'string') return { text: content };
  const files = content.filter((part) => typeof part !== 'string');
  const text = content.filter((part) => typeof part === 'string').join('\n');
  return files.length > 0 ? { text, files } : { text };
}

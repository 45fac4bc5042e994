import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@pawl/kernel';
import { expect, onTestFinished, test } from 'vitest';
import { readAttachments } from './attachments.ts';

async function attach(name, content) {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-attach-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  if (content !== undefined) await writeFile(join(folder, name), content);
  return readAttachments([join(folder, name)]);
}

test.each([
  ['a.csv', 'text/csv', 'a,b'],
  ['a.ts', 'text/plain', 'export {};'],
  ['Makefile', 'text/plain', 'all:'],
  ['scan', 'application/pdf', '%PDF-1.7'],
  ['a.mp3', 'audio/mpeg', 'ID3\0'],
  ['a.unknown', 'application/octet-stream', '\0'],
])('%s is attached as %s', async (name, mediaType, content) => {
  expect(await attach(name, content)).toEqual([{ type: 'file', mediaType, name, data: btoa(content) }]);
});

test.each([
  ['cannot read', undefined],
  ['is empty', ''],
  ['is larger than 10485760 bytes', Buffer.alloc(LIMITS.promptFileBytes + 1)],
])('a file is refused with "%s"', async (message, content) => {
  await expect(attach('a.png', content)).rejects.toThrow(message);
});

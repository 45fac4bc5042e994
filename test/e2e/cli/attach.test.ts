import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { samplePdf, samplePhoto } from '@pawl/fake-providers';
import { expect, test } from 'vitest';
import { project, spec } from './project.fixture.ts';

test('run --attach sends each file to the model, and prints markers', async () => {
  const { dir, pawl, provider } = await project({ a: spec('a') });
  const files = [samplePhoto(), samplePdf()];
  for (const { name, data } of files) await writeFile(join(dir, name), Buffer.from(data, 'base64'));

  const { code, stderr } = await pawl(
    'run',
    'a',
    '--prompt',
    'Look.',
    '--attach',
    'photo.png',
    '--attach',
    'invoice.pdf',
  );

  expect(provider.requests[0].messages[0].files).toEqual(
    files.map(({ mediaType, data }) => ({ mediaType, data })),
  );
  expect(stderr).toContain('  [file "photo.png": image/png]\n  [file "invoice.pdf": application/pdf]');
  expect(code).toBe(0);
});

import { expect, test } from 'vitest';
import { loadSdk } from './credentials.ts';

test('an SDK that is not installed is named, with the command that installs it', async () => {
  const name = '@pawl/absent-sdk';
  await expect(loadSdk('Bedrock', name, () => import(name))).rejects.toMatchObject({
    code: 'INVALID_CONFIG',
    message: `Bedrock needs an SDK beside pawl: npm install ${name}`,
  });
});

import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { describeApi } from '../../../apps/gateway/src/contract/openapi.ts';

test('the OpenAPI document is as in its snapshot', async () => {
  const document = stringify(describeApi(), { aliasDuplicateObjects: false, lineWidth: 0 });
  await expect(document).toMatchFileSnapshot('snapshots/openapi.yaml');
});

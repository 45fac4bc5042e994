// What the `pawl` command uses. None of it loads DBOS before it is called.

import type { openEngine } from './engine.ts';
import { requireSdk } from './require-sdk.ts';

export { surveyDatabase } from './survey.ts';

export async function loadEngine(): Promise<typeof openEngine> {
  await requireSdk('PAWL_DBOS_URL');
  return (await import('./engine.ts')).openEngine;
}

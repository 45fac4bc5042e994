import { PawlClient } from '@pawl/client';
import type { Check } from '../check.ts';

export const gateway: Check = async ({ config: { url, token, natsUrl } }) => {
  if (url === undefined) return [];
  const tools = await new PawlClient({ url, token }).capabilities();
  const answers = { status: 'ok', message: `${url} answers, and knows ${tools.length} tools.` } as const;
  if (natsUrl !== undefined) return [answers];
  return [
    answers,
    {
      status: 'unknown',
      message: 'Its store, workers and secrets cannot be seen through PAWL_URL.',
      fix: 'Run this where its services run, with their variables and without PAWL_URL. "pawl fleet" shows its workers.',
    },
  ];
};

import { ensureInstalled, ensureServers } from './install.ts';

export async function setup(): Promise<void> {
  await ensureServers();
  await ensureInstalled(['postgres', 'chromium']);
}

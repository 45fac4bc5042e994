import { launch, type Launch } from './launch.ts';
import { drain, GRACE_MS, nextSignal } from './signals.ts';
import { logStrayErrorsTo } from './stray-errors.ts';
import { sendConsoleToLog } from './terminal/console.ts';

/** Runs services until SIGINT or SIGTERM. It waits for the broker however long that takes. */
export async function serveUntilSignal(
  options: Launch & { readonly graceMs?: number },
  whenReady?: (url: string) => Promise<void>,
): Promise<void> {
  const { log, services, graceMs = GRACE_MS } = options;
  logStrayErrorsTo(log);
  sendConsoleToLog(log);
  const signalled = nextSignal();
  const host = await launch(options);
  try {
    log.info({ url: host.url }, 'listening');
    if ((await Promise.race([signalled, host.ready])) === undefined) {
      await whenReady?.(host.url);
      log.info({ url: host.url, services }, 'ready');
    }
    log.info({ signal: await signalled }, 'stopping');
  } finally {
    await drain(host, graceMs);
  }
  log.info({}, 'stopped');
}

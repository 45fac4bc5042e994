import type { Log } from '@pawl/ports';
import { exportSettings } from './settings.ts';
import type { Tracer } from './tracer.ts';

/** Starts OpenTelemetry if the `OTEL_*` variables ask for an exporter, and only then loads it. Once a process. */
export async function startTracer(serviceName: string, log: Log): Promise<Tracer | undefined> {
  const settings = exportSettings(process.env);
  return settings && (await import('./otel/sdk.ts')).startSdk(settings, serviceName, log);
}

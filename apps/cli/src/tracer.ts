import type { Log } from '@pawl/ports';
import type { Tracer } from '@pawl/telemetry';
import { startTracer } from '@pawl/telemetry/start';

let started: Promise<Tracer | undefined> | undefined;

/** A command may launch several hosts. They share one tracer, which is named after the first. */
export function tracerOf(services: readonly string[], log: Log): Promise<Tracer | undefined> {
  const name = services.length === 1 ? `pawl-${services.join()}` : 'pawl';
  return (started ??= startTracer(name, log));
}

export async function closeTracer(): Promise<void> {
  // Whoever asked for it has reported why it could not start.
  const tracer = await started?.catch(() => undefined);
  await tracer?.close();
}

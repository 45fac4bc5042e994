import { setTimeout } from 'node:timers/promises';
import { diag, DiagLogLevel, metrics, trace } from '@opentelemetry/api';
import { core, NodeSDK, resources } from '@opentelemetry/sdk-node';
import { messageOf } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import manifest from 'pawl/package.json' with { type: 'json' };
import type { ExportSettings } from '../settings.ts';
import type { Tracer } from '../tracer.ts';
import { ModelMetrics } from './model-metrics.ts';
import { OtelTracer } from './otel-tracer.ts';
import { Ids, Spans } from './spans.ts';

/** What the grace period leaves of the 30 seconds that Kubernetes allows. */
const FLUSH_MS = 3000;

export function startSdk(settings: ExportSettings, name: string, log: Log): Tracer {
  const { version } = manifest;
  const complain = (error: unknown): void => log.warn({ error: reasonOf(error) }, 'Cannot export telemetry.');
  core.setGlobalErrorHandler(complain);
  // With a level, the SDK writes to the console by itself.
  if (!process.env.OTEL_LOG_LEVEL) {
    const [warn, ignore] = [(said: string) => log.warn({ said }, 'OpenTelemetry warns.'), () => undefined];
    diag.setLogger({ error: warn, warn, info: ignore, debug: ignore, verbose: ignore }, DiagLogLevel.WARN);
  }

  const ids = new Ids();
  const { defaultResource, resourceFromAttributes, envDetector, hostDetector, serviceInstanceIdDetector } =
    resources;
  const sdk = new NodeSDK({
    resource: defaultResource().merge(
      resourceFromAttributes({ 'service.name': name, 'service.version': version }),
    ),
    // The default ones export the command line, which may hold a prompt.
    resourceDetectors: process.env.OTEL_NODE_RESOURCE_DETECTORS
      ? undefined
      : [hostDetector, serviceInstanceIdDetector, envDetector],
    idGenerator: ids,
    spanProcessors: settings.traces ? undefined : [],
    metricReaders: settings.metrics ? undefined : [],
    logRecordProcessors: [],
  });
  sdk.start();

  return new OtelTracer(
    settings,
    new Spans(trace.getTracer('pawl', version), ids),
    new ModelMetrics(metrics.getMeter('pawl', version)),
    async () => {
      const late = setTimeout(FLUSH_MS, undefined, { ref: false }).then(() => {
        throw new Error(`The collector did not take the last of it within ${FLUSH_MS} ms.`);
      });
      await Promise.race([sdk.shutdown(), late]).catch(complain);
    },
  );
}

/** A connection that was tried at several addresses fails with no message of its own. */
function reasonOf(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
}

import { expect, test } from 'vitest';
import { exportSettings } from './settings.ts';

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
const capturing = (value) => ({ ...ENDPOINT, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: value });

test.each([
  {},
  { OTEL_SERVICE_NAME: 'shop', OTEL_EXPORTER_OTLP_ENDPOINT: ' ' },
  { ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' },
  { ...ENDPOINT, OTEL_TRACES_EXPORTER: 'none', OTEL_METRICS_EXPORTER: 'none' },
])('%j asks for nothing', (env) => {
  expect(exportSettings(env)).toBeUndefined();
});

test.each([
  [ENDPOINT, { traces: true, metrics: true, content: false }],
  [
    { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:4318/v1/traces' },
    { traces: true, metrics: false },
  ],
  [{ OTEL_METRICS_EXPORTER: 'otlp' }, { traces: false, metrics: true }],
  [capturing('true'), { content: true }],
  [capturing('SPAN_ONLY'), { content: true }],
  [capturing('EVENT_ONLY'), { content: false }],
  [capturing('false'), { content: false }],
])('%j asks for %j', (env, settings) => {
  expect(exportSettings(env)).toMatchObject(settings);
});

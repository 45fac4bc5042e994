type Env = Readonly<Record<string, string | undefined>>;

/** What the standard variables ask for. The SDK reads the rest of them itself. */
export interface ExportSettings {
  readonly traces: boolean;
  readonly metrics: boolean;
  /** Whether spans hold prompts, answers, and the arguments and results of tools. */
  readonly content: boolean;
}

/** Gives nothing unless an endpoint or an exporter is named. The SDK by itself would send to localhost. */
export function exportSettings(env: Env): ExportSettings | undefined {
  const read = (name: string): string => env[`OTEL_${name}`]?.trim().toLowerCase() ?? '';
  const asked = (signal: string): boolean => {
    const exporter = read(`${signal}_EXPORTER`);
    if (exporter !== '') return exporter !== 'none';
    return read('EXPORTER_OTLP_ENDPOINT') !== '' || read(`EXPORTER_OTLP_${signal}_ENDPOINT`) !== '';
  };
  const [traces, metrics] = [asked('TRACES'), asked('METRICS')];
  if (read('SDK_DISABLED') === 'true' || !(traces || metrics)) return undefined;
  const capture = read('INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT');
  return { traces, metrics, content: ['true', 'span_only', 'span_and_event'].includes(capture) };
}

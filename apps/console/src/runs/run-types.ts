import type { JsonObject, Run, RunEvent } from '@pawl/client';
import type { ComponentType } from 'react';
import { EventLog } from './event-log.tsx';
import type { Span } from './spans.ts';
import { Transcript } from './transcript.tsx';
import { Waterfall } from './waterfall.tsx';

export interface ViewProps {
  readonly run: Run;
  readonly events: readonly RunEvent[];
  readonly spans: readonly Span[];
}

/** The views of a run, by the name of their tab. */
type Views = Readonly<Record<string, ComponentType<ViewProps>>>;

export interface RunType {
  readonly label: string;
  /** The kind of definition that it runs, and the input that names one. */
  readonly definition: { readonly kind: string; readonly label: string; readonly input: string };
  /** JSON Schema of the other inputs that the start form asks for. */
  readonly inputs: JsonObject;
  readonly views: Views;
}

const AGENT = {
  definition: { kind: 'agent', label: 'Agent', input: 'agentRef' },
  inputs: { properties: { prompt: { type: 'string' } }, required: ['prompt'] },
  views: { Transcript },
};

/** All that the console knows of particular machines. A type without a row still gets the views of any run. */
export const RUN_TYPES: Readonly<Record<string, RunType>> = {
  'agent:run': { ...AGENT, label: 'An agent, with its tools' },
  'ai:generate': { ...AGENT, label: 'One completion, without tools' },
};

export function viewsOf({ type }: Run): Views {
  return { ...RUN_TYPES[type]?.views, Timeline: Waterfall, Events: EventLog };
}

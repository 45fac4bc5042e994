import type { JsonObject, Run, RunEvent } from '@pawl/client';
import { lazy, type ComponentType } from 'react';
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
  /** The schemas of the options that only this type of start has. Those under `inputs` join its input. */
  readonly options?: JsonObject;
  readonly views: Views;
  /** Draws a definition, above its source. */
  readonly Picture?: ComponentType<{ source: string }>;
}

const AGENT = {
  definition: { kind: 'agent', label: 'Agent', input: 'agentRef' },
  inputs: { properties: { prompt: { type: 'string' } }, required: ['prompt'] },
  options: {
    inputs: { type: 'object', title: 'Other inputs', description: 'Values for the ${…} in the definition.' },
    conversationId: { type: 'string', description: 'Runs that share it continue one transcript.' },
  },
  views: { Transcript },
};

/** All that the console knows of particular machines. A type without a row still gets the views of any run. */
export const RUN_TYPES: Readonly<Record<string, RunType>> = {
  'agent:run': { ...AGENT, label: 'An agent, with its tools' },
  'ai:generate': { ...AGENT, label: 'One completion, without tools' },
  'workflow:run': {
    label: 'A workflow',
    definition: { kind: 'workflow', label: 'Workflow', input: 'workflowRef' },
    inputs: {
      properties: {
        board: { type: 'object', description: 'The values that the graph starts with.' },
        maxSteps: { type: 'integer', minimum: 1, title: 'Step limit' },
        maxTokens: { type: 'integer', minimum: 1, title: 'Token limit' },
        deadlineSeconds: { type: 'number', title: 'Deadline in seconds' },
      },
    },
    views: { Graph: lazy(() => import('../workflow/run-view.tsx')) },
    Picture: lazy(() => import('../workflow/definition-view.tsx')),
  },
  'process:start': {
    label: 'A BPMN process',
    definition: { kind: 'process', label: 'Process', input: 'processRef' },
    inputs: {
      properties: { variables: { type: 'object', description: 'The values that the process starts with.' } },
    },
    views: { Process: lazy(() => import('../process/run-view.tsx')) },
    Picture: lazy(() => import('../process/definition-view.tsx')),
  },
  'case:start': {
    label: 'A CMMN case',
    definition: { kind: 'case', label: 'Case', input: 'caseRef' },
    inputs: {
      properties: { variables: { type: 'object', description: 'The values that the case starts with.' } },
    },
    views: { Plan: lazy(() => import('../case/run-view.tsx')) },
  },
};

export function viewsOf({ type }: Run): Views {
  return { ...RUN_TYPES[type]?.views, Timeline: Waterfall, Events: EventLog };
}

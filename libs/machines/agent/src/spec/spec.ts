import type { Fallback, Gate, JsonObject, ModelTarget } from '@pawl/kernel';

export type ApprovalMode = 'before' | 'after';

/** An agent spec with every default filled in. Journals hold it, so fields are only ever added. */
export interface AgentSpec extends ModelTarget {
  readonly name: string;
  readonly description?: string;
  /** Absent for a static agent. With `case`, its case decides its tools on every turn. */
  readonly mode?: 'case';
  /** In case mode, whether discretionary items are offered too. They are by default. */
  readonly discretionaryItems?: boolean;
  /** The system prompt, as a template. */
  readonly instruction: string;
  readonly allowedToolNamespaces: readonly string[];
  readonly approvalNamespaces: readonly string[];
  readonly approvalWhen?: string;
  readonly approvalMode: ApprovalMode;
  /** Never empty. */
  readonly approvers: readonly string[];
  /** 0 waits until the deadline. */
  readonly approvalTimeoutSeconds: number;
  readonly approvalsRequired?: number;
  readonly escalation?: Gate['escalation'];
  readonly maxIterations: number;
  /** 0 is no deadline. */
  readonly deadlineSeconds: number;
  /** 0 is no cap. */
  readonly maxTotalTokens: number;
  /** In the currency of the configured prices. Absent is no cap. */
  readonly maxCost?: number;
  /** Absent unless the spec sets it. */
  readonly outputKey?: string;
  readonly outputSchema?: JsonObject;
  readonly subAgents: readonly string[];
  /** At least 1. */
  readonly maxDepth: number;
  readonly propagateToolErrors: readonly string[];
  readonly parallelToolCalls: boolean;
  /** The transcript is compacted before a request would pass this. Absent, only when the provider refuses one. */
  readonly contextTokens?: number;
  /** The published skills that it may load. */
  readonly skills?: readonly string[];
  /** Whether it is offered `pawl:ask`. */
  readonly askUser?: boolean;
  /** With `continue`, the model hears of a rejection. By default the run fails. */
  readonly onReject?: 'fail' | 'continue';
  /** Whether the DBOS host shows each turn in the history. The others always do. */
  readonly auditTurns?: boolean;
}

/** The configuration's `defaults`: values for specs that leave them out. */
export type SpecDefaults = Partial<
  Pick<
    AgentSpec,
    | 'provider'
    | 'model'
    | 'baseURL'
    | 'secretRef'
    | 'api'
    | 'maxTokens'
    | 'temperature'
    | 'reasoningEffort'
    | 'providerOptions'
    | 'headers'
    | 'maxIterations'
    | 'maxTotalTokens'
    | 'maxCost'
    | 'deadlineSeconds'
    | 'approvalMode'
  > & { readonly fallbacks: readonly Partial<Fallback>[] }
>;

export function hasGate(spec: Pick<AgentSpec, 'approvalNamespaces' | 'approvalWhen'>): boolean {
  return spec.approvalNamespaces.length > 0 || spec.approvalWhen !== undefined;
}

/** The gate that a spec describes, if it has one. */
export function gateOf(spec: Omit<AgentSpec, 'instruction'>): Gate | undefined {
  if (!hasGate(spec)) return undefined;
  return {
    tools: spec.approvalNamespaces,
    when: spec.approvalWhen,
    groups: spec.approvers,
    timeoutSeconds: spec.approvalTimeoutSeconds,
    required: spec.approvalsRequired,
    escalation: spec.escalation,
  };
}

export function targetOf(spec: ModelTarget): ModelTarget {
  return {
    provider: spec.provider,
    model: spec.model,
    baseURL: spec.baseURL,
    secretRef: spec.secretRef,
    api: spec.api,
    maxTokens: spec.maxTokens,
    maxTokensField: spec.maxTokensField,
    fileTypes: spec.fileTypes,
    temperature: spec.temperature,
    reasoningEffort: spec.reasoningEffort,
    providerOptions: spec.providerOptions,
    headers: spec.headers,
    fallbacks: spec.fallbacks,
  };
}

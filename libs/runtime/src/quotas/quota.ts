import { createHash } from 'node:crypto';
import {
  filesIn,
  fileTokens,
  withoutFiles,
  type ModelRequest,
  type ModelTarget,
  type ProviderName,
} from '@pawl/kernel';

/** Limits on the calls to a provider, to one of its models, or to the tools of a namespace. */
export interface Quota {
  readonly provider?: ProviderName;
  readonly model?: string;
  readonly namespace?: string;
  /** Each tenant has this much to itself. The runs that name none count as one tenant. */
  readonly perTenant?: boolean;
  readonly requestsPerMinute?: number;
  readonly tokensPerMinute?: number;
  readonly concurrency?: number;
}

const MEASURES = ['requestsPerMinute', 'tokensPerMinute', 'concurrency'] as const;

/** One figure of one quota. */
export interface Limit {
  readonly meter: string;
  readonly measure: (typeof MEASURES)[number];
  readonly limit: number;
  readonly perTenant?: boolean;
}

/** What a model call will ask of its provider. */
export interface Demand {
  readonly target: ModelTarget;
  tokens(): Promise<number>;
}

/** Prose takes about four bytes for a token, and code and other scripts nearer three. */
const BYTES_PER_TOKEN = 3;
const ANSWER_TOKENS = 4096;

export function queueOfQuota({ provider, namespace = '' }: Quota): string {
  return provider ? `model.${provider}` : `tool.${namespace}`;
}

/** Every limit that a call on this queue must keep. */
export function limitsOn(quotas: readonly Quota[], queue: string, model?: string, tenant = ''): Limit[] {
  return quotas
    .filter((quota) => queueOfQuota(quota) === queue && (quota.model ?? model) === model)
    .flatMap((quota) =>
      MEASURES.flatMap((measure) => {
        const limit = quota[measure];
        if (limit === undefined) return [];
        const meter = `${measure}:${queue}:${encodeURIComponent(quota.model?.toWellFormed() ?? '')}`;
        if (!quota.perTenant) return { meter, measure, limit };
        return {
          meter: `${meter}:${createHash('sha256').update(tenant).digest('base64url')}`,
          measure,
          limit,
          perTenant: true,
        };
      }),
    );
}

/** Errs on the high side, since what a call does not use is given back when it ends. */
export function estimateTokens({ target, system, tools, messages, outputSchema }: ModelRequest): number {
  const turns = messages.map((message) =>
    message.role === 'assistant' ? (message.response.raw ?? message.response) : withoutFiles(message),
  );
  const bytes = Buffer.byteLength(JSON.stringify([system, tools, turns, outputSchema]));
  const ofFiles = messages.flatMap(filesIn).reduce((sum, file) => sum + fileTokens(file), 0);
  return Math.ceil(bytes / BYTES_PER_TOKEN) + ofFiles + (target.maxTokens ?? ANSWER_TOKENS);
}

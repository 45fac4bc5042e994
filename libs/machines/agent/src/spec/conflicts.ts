import { parseRef } from '@pawl/calls';
import type { Fields } from './fields.ts';
import type { ModelFields } from './model-fields.ts';
import { hasGate, type SpecDefaults } from './spec.ts';

export interface Conflict {
  readonly key: keyof Fields;
  readonly message: string;
}

const EXAMPLES = { provider: 'anthropic', model: '<model id>', maxIterations: '10' } as const;

/** What is wrong with fields that are each well formed, once the defaults are in. */
export function* conflictsIn(fields: Fields, defaults: SpecDefaults): Generator<Conflict> {
  for (const key of ['provider', 'model', 'maxIterations'] as const) {
    if (fields[key] !== undefined) continue;
    const fix =
      key === 'model' && defaults.model !== undefined
        ? `or use the provider that defaults.model in pawl.yaml belongs to`
        : `or set defaults.${key} in pawl.yaml`;
    yield { key, message: `${key} is missing. Add "${key}: ${EXAMPLES[key]}" to the frontmatter, ${fix}.` };
  }

  yield* gateConflicts(fields);
  yield* modeConflicts(fields);
  if (new Set(fields.skills.map((ref) => parseRef(ref)?.name)).size < fields.skills.length)
    yield { key: 'skills', message: 'skills names two versions of one skill. Keep one.' };

  yield* modelConflicts(fields);
  for (const [index, fallback] of (fields.fallbacks ?? []).entries()) {
    for (const problem of fallbackProblems(fallback))
      yield { key: 'fallbacks', message: `Fallback ${index + 1} cannot be used: ${problem}` };
  }

  const { outputKey, outputSchema } = fields;
  if (outputKey === 'data' && !outputSchema) {
    const message =
      'outputKey cannot be "data", which holds a parsed answer. Rename it, or add an outputSchema.';
    yield { key: 'outputKey', message };
  }
  if (outputKey === 'text' && outputSchema) {
    const message =
      'outputKey cannot be "text" with an outputSchema: text holds the unparsed answer. Remove or rename it.';
    yield { key: 'outputKey', message };
  }
}

/** What is wrong with a fallback, once it has all that it inherits. */
export function* fallbackProblems(fallback: ModelFields): Generator<string> {
  if (fallback.model === undefined) yield 'model is missing. A fallback at another provider must name one.';
  for (const { message } of modelConflicts(fallback)) yield message;
}

function* modelConflicts({ provider, api, baseURL, maxTokensField }: ModelFields): Generator<Conflict> {
  if (api !== undefined && provider !== 'openai') {
    yield { key: 'api', message: 'api applies only to the provider openai. Remove it.' };
  }
  const usesChat = provider === 'openai' && (api === undefined ? baseURL !== undefined : api === 'chat');
  if (maxTokensField !== undefined && !usesChat) {
    const message = 'maxTokensField applies only to the provider openai with "api: chat". Remove it.';
    yield { key: 'maxTokensField', message };
  }
}

function* modeConflicts({ mode, discretionaryItems, subAgents }: Fields): Generator<Conflict> {
  if (mode !== 'case' && discretionaryItems !== undefined) {
    const message =
      'discretionaryItems is for case mode, and on a static spec is an AGENT_SPEC_ERROR. Add "mode: case", or remove it.';
    yield { key: 'discretionaryItems', message };
  }
  if (mode === 'case' && subAgents.length > 0) {
    yield {
      key: 'subAgents',
      message: 'In case mode the case decides the tools. Make each of subAgents a task of the case.',
    };
  }
}

function* gateConflicts(fields: Fields): Generator<Conflict> {
  const { escalateAfterSeconds, escalateTo } = fields;
  if (escalateAfterSeconds !== undefined && escalateTo.length === 0) {
    yield {
      key: 'escalateAfterSeconds',
      message: 'escalateAfterSeconds needs escalateTo. Name the groups to ask.',
    };
  }
  if (escalateAfterSeconds === undefined && escalateTo.length > 0) {
    yield {
      key: 'escalateTo',
      message: 'escalateTo needs escalateAfterSeconds. Say how long to wait first.',
    };
  }
  for (const key of ['approvalsRequired', 'escalateAfterSeconds'] as const) {
    if (fields[key] === undefined || hasGate(fields)) continue;
    yield { key, message: `${key} is set, but no call is gated. Add approvalNamespaces or approvalWhen.` };
  }
}

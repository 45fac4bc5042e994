import type { JsonObject, ModelResponse, ProviderName } from '@pawl/kernel';
import type { AgentSetup } from './setup.ts';

/** A turn in the terms of OpenTelemetry's GenAI conventions. What is unknown is left out. */
export function turnAttributes(
  spec: AgentSetup['spec'],
  response: ModelResponse,
  conversationId: string | undefined,
): JsonObject {
  const { provider, model } = response.fallback ?? spec;
  return {
    ...providerAttributes(provider),
    'gen_ai.agent.name': spec.name,
    'gen_ai.conversation.id': conversationId,
    'gen_ai.request.model': model,
    ...responseAttributes(response),
  };
}

export function providerAttributes(
  provider: ProviderName,
): Record<'gen_ai.operation.name' | 'gen_ai.system' | 'gen_ai.provider.name', string> {
  const gemini = provider === 'gemini';
  return {
    'gen_ai.operation.name': gemini ? 'generate_content' : 'chat',
    'gen_ai.system': provider,
    'gen_ai.provider.name': gemini ? 'gcp.gemini' : provider,
  };
}

export function responseAttributes({
  usage,
  ...response
}: ModelResponse): Record<string, string | string[] | number | undefined> {
  return {
    'gen_ai.response.model': response.model,
    'gen_ai.response.id': response.id,
    'gen_ai.response.finish_reasons': [response.finishReason],
    'gen_ai.usage.input_tokens': usage?.inputTokens,
    'gen_ai.usage.output_tokens': usage?.outputTokens,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoningTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheReadTokens,
    'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWriteTokens,
  };
}

import type { Attributes, Histogram, Meter } from '@opentelemetry/api';
import { providerAttributes } from '@pawl/agent';
import type { ModelEffect, Outcome } from '@pawl/kernel';
import { errorType } from './describe.ts';

const fourteen = (first: number, factor: number): number[] =>
  Array.from({ length: 14 }, (_, step) => first * factor ** step);

/** The client metrics of the GenAI conventions, with the buckets that those advise. */
export class ModelMetrics {
  private readonly duration: Histogram;
  private readonly tokens: Histogram;

  constructor(meter: Meter) {
    this.duration = meter.createHistogram('gen_ai.client.operation.duration', {
      description: 'How long an attempt at a model call took.',
      unit: 's',
      advice: { explicitBucketBoundaries: fourteen(0.01, 2) },
    });
    this.tokens = meter.createHistogram('gen_ai.client.token.usage', {
      description: 'The tokens of an attempt at a model call.',
      unit: '{token}',
      advice: { explicitBucketBoundaries: fourteen(1, 4) },
    });
  }

  record(
    { provider, model }: ModelEffect,
    server: Attributes,
    outcome: Outcome<unknown>,
    seconds: number,
  ): void {
    const attributes = { ...providerAttributes(provider), ...server, 'gen_ai.request.model': model };
    this.duration.record(
      seconds,
      outcome.ok ? attributes : { ...attributes, 'error.type': errorType(outcome.error) },
    );
    if (!outcome.usage) return;
    this.tokens.record(outcome.usage.inputTokens, { ...attributes, 'gen_ai.token.type': 'input' });
    this.tokens.record(outcome.usage.outputTokens, { ...attributes, 'gen_ai.token.type': 'output' });
  }
}

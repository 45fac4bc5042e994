import type { ModelRequest, ModelResponse, Outcome } from '@pawl/kernel';
import type { Environment } from './secrets.ts';

export interface Provider {
  generate(request: ModelRequest, options: { signal: AbortSignal }): Promise<Outcome<ModelResponse>>;
}

export function createProvider(env: Environment): Provider {
  throw new Error(`The adapters are not written yet (${typeof env}).`);
}

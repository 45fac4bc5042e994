import { startOf } from '../scenarios.ts';
import type { Gateways } from './gateways.ts';

export async function startOverHttp(gateways: Gateways, id: string): Promise<void> {
  const start = { id, ...startOf(id) };
  if (!(await gateways.request('/v1/runs', start))) throw new Error('The gateway has no route for starts.');
}

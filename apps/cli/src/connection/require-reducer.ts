import type { Config } from '@pawl/config';
import { surveyServedQueues } from '@pawl/host';
import { PawlError } from '@pawl/kernel';

/** A reducer that is restarting may miss one roll call. */
const ROLL_CALLS = 3;

/** Throws `UNAVAILABLE` on a mesh where no run can move. */
export async function requireReducer(config: Config): Promise<void> {
  for (let call = 0; call < ROLL_CALLS; call++) {
    if ((await surveyServedQueues(config, 'reducer.inputs')).includes('reducer.inputs')) return;
  }
  throw new PawlError(
    'UNAVAILABLE',
    'No reducer runs on the mesh at PAWL_NATS_URL. Start the services with "pawl serve all", or unset PAWL_NATS_URL and PAWL_REDIS_URL to run embedded.',
  );
}

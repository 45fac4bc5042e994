import type { Config } from '@pawl/config';
import { PawlError } from '@pawl/kernel';

/** Throws `INVALID_CONFIG` for a setting that would otherwise do nothing here. */
export function assertSettingsOffered({ webhooks, streams, quotas, maxBacklog, schedules }: Config): void {
  const set = {
    webhooks: webhooks.length > 0,
    quotas: (quotas ?? []).length > 0,
    maxBacklog: maxBacklog !== undefined,
    schedules: Object.keys(schedules ?? {}).length > 0,
    streams:
      (streams.replicas ?? 1) !== 1 || streams.maxBytes !== undefined || (streams.retentionDays ?? 30) !== 30,
  };
  const [key] = Object.entries(set).find(([, isSet]) => isSet) ?? [];
  if (key === undefined) return;
  throw new PawlError('INVALID_CONFIG', `The DBOS host does not offer "${key}". Remove it from pawl.yaml.`);
}

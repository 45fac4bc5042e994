import type { Connector } from '@pawl/client';

export interface PawlOptions {
  /** The same as in DBOS's configuration. By default, `PAWL_DBOS_URL`. */
  readonly systemDatabaseUrl?: string;
  /** The same as in DBOS's configuration. */
  readonly systemDatabaseSchemaName?: string;
  /** The configuration file. By default `PAWL_CONFIG`, or `./pawl.yaml` if there is one. */
  readonly config?: string;
  /** Served beside the configured ones. */
  readonly connectors?: readonly Connector[];
  /** How long `DBOS.shutdown()` lets calls in flight finish. By default, 10. */
  readonly graceSeconds?: number;
}

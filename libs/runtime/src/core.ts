import type { Broker, Index, SharedMeters } from '@pawl/ports';
import { BaseCore } from './base-core.ts';
import type { Ports, Settings } from './ports.ts';
import { StartGate } from './quotas/start-gate.ts';
import { Indexer } from './runs/indexer.ts';

/** The core of a process whose store is a broker, as on the mesh and in embedded mode. The services need this one. */
export class Core extends BaseCore implements Ports {
  override readonly broker: Broker;
  override readonly index: Index;
  override readonly indexer: Indexer;
  override readonly startGate: StartGate;
  readonly meters?: SharedMeters;

  constructor(ports: Ports, settings: Settings) {
    const { broker, index } = ports;
    super({ ...ports, store: broker }, settings);
    this.broker = broker;
    this.index = index;
    this.meters = ports.meters;
    this.indexer = new Indexer(broker.journal, index, this);
    this.startGate = new StartGate(this, settings.maxBacklog);
  }

  override async close(): Promise<void> {
    this.meters?.close();
    await this.index.close();
    await super.close();
  }
}

import { Inject, Module, type DynamicModule } from '@nestjs/common';
import type { Offering } from '@pawl/connectors';
import { Core } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

const OFFERINGS = Symbol('offerings');

/** Registers namespaces as their workers would, and takes none of their jobs. */
@Module({})
export class AnnounceModule {
  constructor(core: Core, duties: Duties, @Inject(OFFERINGS) offerings: Map<string, Offering>) {
    for (const [namespace, { capabilities, prefixes }] of offerings)
      duties.prepare(() => core.registry.register(namespace, capabilities, prefixes));
  }

  static of(offerings: Map<string, Offering>): DynamicModule {
    return { module: AnnounceModule, providers: [{ provide: OFFERINGS, useValue: offerings }] };
  }
}

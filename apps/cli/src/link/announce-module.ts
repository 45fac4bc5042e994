import { Inject, Module, type DynamicModule } from '@nestjs/common';
import type { NamespaceDescription } from '@pawl/project';
import { Core } from '@pawl/runtime';
import { Lifecycle } from '@pawl/transport';

const OFFERINGS = Symbol('offerings');

/** Registers namespaces as their workers would, and takes none of their jobs. */
@Module({})
export class AnnounceModule {
  constructor(
    core: Core,
    lifecycle: Lifecycle,
    @Inject(OFFERINGS) offerings: Map<string, NamespaceDescription>,
  ) {
    for (const [namespace, { capabilities, prefixes, external }] of offerings) {
      const workers = external && ({ kind: 'external', ...external } as const);
      lifecycle.prepare(() => core.registry.register(namespace, capabilities, prefixes, workers));
    }
  }

  static of(offerings: Map<string, NamespaceDescription>): DynamicModule {
    return { module: AnnounceModule, providers: [{ provide: OFFERINGS, useValue: offerings }] };
  }
}

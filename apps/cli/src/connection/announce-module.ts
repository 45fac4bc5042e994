import { Inject, Module, type DynamicModule } from '@nestjs/common';
import { PawlError } from '@pawl/kernel';
import { NO_BACKLOG } from '@pawl/ports';
import type { NamespaceDescription } from '@pawl/project';
import { BaseCore } from '@pawl/runtime';
import { Lifecycle } from '@pawl/transport';

const OFFERINGS = Symbol('offerings');

/** Registers namespaces as their workers would, and takes none of their jobs. */
@Module({})
export class AnnounceModule {
  constructor(
    core: BaseCore,
    lifecycle: Lifecycle,
    @Inject(OFFERINGS) offerings: Map<string, NamespaceDescription>,
  ) {
    for (const [namespace, { capabilities, prefixes, external }] of offerings) {
      const workers = external && ({ kind: 'external', ...external } as const);
      if (external) lifecycle.prepare(() => assertNoWaitingCalls(core, namespace));
      lifecycle.prepare(() => core.registry.register(namespace, capabilities, prefixes, workers));
    }
  }

  static of(offerings: Map<string, NamespaceDescription>): DynamicModule {
    return { module: AnnounceModule, providers: [{ provide: OFFERINGS, useValue: offerings }] };
  }
}

/** The jobs of Pawl's own workers only name their calls, so an external worker could not take them over. */
async function assertNoWaitingCalls({ registry, broker }: BaseCore, namespace: string): Promise<void> {
  await registry.list();
  if (!broker || !registry.isServedByPawl(namespace)) return;
  const queue = `tool.${namespace}` as const;
  const { waiting, inFlight } = (await broker.queues.backlogs([queue])).get(queue) ?? NO_BACKLOG;
  if (waiting + inFlight === 0) return;
  throw new PawlError(
    'INVALID_CONFIG',
    `The namespace ${namespace} cannot pass to an external worker while calls wait for Pawl's own: ${waiting + inFlight} now. Let "pawl serve tool --namespaces ${namespace}" finish them, and publish again.`,
  );
}

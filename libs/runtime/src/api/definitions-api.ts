import { RUN_CAPABILITIES } from '@pawl/agent';
import { checkDefinition, type DefinitionFile, type DefinitionKind } from '@pawl/definition';
import type { Capability } from '@pawl/kernel';
import type { Core } from '../core.ts';

export interface Publication {
  readonly kind: DefinitionKind;
  readonly ref: string;
  readonly version: number;
  readonly notices: readonly string[];
}

/** What can be run and called. */
export class DefinitionsApi {
  constructor(private readonly core: Pick<Core, 'definitions' | 'registry' | 'settings'>) {}

  /** Stores a definition and makes it current. Throws `INVALID_DEFINITION`. */
  async publish(file: DefinitionFile): Promise<Publication> {
    const definition = checkDefinition(file, this.core.settings.defaults);
    const version = await this.core.definitions.publish(definition, { reactivate: true });
    return { kind: definition.kind, ref: definition.ref, version, notices: definition.notices };
  }

  async capabilities(): Promise<Capability[]> {
    return [...RUN_CAPABILITIES, ...(await this.core.registry.list())];
  }
}

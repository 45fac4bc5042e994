import { Controller } from '@nestjs/common';
import { wellFormed, type Capability } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import {
  allowsDefinition,
  BaseCore,
  definitionNotFound,
  DefinitionsApi,
  type DefinitionSummary,
  type DefinitionView,
  type Publication,
} from '@pawl/runtime';
import { DIALECT } from '@pawl/workflow';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class DefinitionsController {
  private readonly definitions: DefinitionsApi;

  constructor(core: BaseCore) {
    this.definitions = new DefinitionsApi(core);
  }

  @Route('publishDefinition')
  publish(@Checked() { body, user }: CheckedRequest<'publishDefinition'>): Promise<Publication> {
    return this.definitions.publish(wellFormed(body), user.name);
  }

  @Route('listDefinitions')
  async list(@Checked() { user }: CheckedRequest<'listDefinitions'>): Promise<Page<DefinitionSummary>> {
    const all = await this.definitions.list();
    return { items: all.filter(({ ref }) => allowsDefinition(user, ref)), next: null };
  }

  @Route('getDefinition')
  get(@Checked() { params, user }: CheckedRequest<'getDefinition'>): Promise<DefinitionView> {
    if (!allowsDefinition(user, params.ref)) throw definitionNotFound(params.kind, params.ref);
    return this.definitions.get(params.kind, params.ref);
  }

  @Route('listCapabilities')
  async capabilities(
    @Checked() { user }: CheckedRequest<'listCapabilities'>,
  ): Promise<Page<Capability> & { surfaces: object }> {
    return {
      // Whoever is confined to definitions can start no graph of their own, and so can call no tool.
      items: user.definitions ? [] : await this.definitions.capabilities(),
      next: null,
      surfaces: { workflow: { dialect: DIALECT } },
    };
  }
}

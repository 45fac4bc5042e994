import { Controller } from '@nestjs/common';
import { wellFormed, type Capability } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import {
  BaseCore,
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
  async list(): Promise<Page<DefinitionSummary>> {
    return { items: await this.definitions.list(), next: null };
  }

  @Route('getDefinition')
  get(@Checked() { params }: CheckedRequest<'getDefinition'>): Promise<DefinitionView> {
    return this.definitions.get(params.kind, params.ref);
  }

  @Route('listCapabilities')
  async capabilities(): Promise<Page<Capability> & { surfaces: object }> {
    return {
      items: await this.definitions.capabilities(),
      next: null,
      surfaces: { workflow: { dialect: DIALECT } },
    };
  }
}

import { Module, type DynamicModule } from '@nestjs/common';
import type { Toolbox } from '@pawl/connectors';
import { Core, ToolExecutor } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

/** Registers a toolbox's schemas as its worker would, and takes none of its jobs. */
@Module({})
export class AnnounceModule {
  constructor(tools: ToolExecutor, duties: Duties) {
    duties.prepare(() => tools.announce());
  }

  static of(toolbox: Toolbox): DynamicModule {
    const useFactory = (core: Core): ToolExecutor => new ToolExecutor(core, toolbox);
    return { module: AnnounceModule, providers: [{ provide: ToolExecutor, inject: [Core], useFactory }] };
  }
}

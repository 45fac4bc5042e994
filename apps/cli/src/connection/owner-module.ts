import { Controller, Get, Inject, Module, type DynamicModule, type OnModuleDestroy } from '@nestjs/common';
import { Phase } from '@pawl/host';
import { OWNER_PATH, removeOwnerFile } from './owner.ts';

const CLAIM = Symbol('claim');

@Controller()
class OwnerController implements OnModuleDestroy {
  constructor(
    private readonly phase: Phase,
    @Inject(CLAIM) private readonly claim: { dataDir: string; id: string },
  ) {}

  @Get(OWNER_PATH)
  identify(): { id: string | null } {
    return { id: this.phase.serving ? this.claim.id : null };
  }

  /** The store is still locked at this point, so the file cannot have been written by the next owner. */
  onModuleDestroy(): void {
    removeOwnerFile(this.claim.dataDir);
  }
}

/** Lets other commands confirm that this process is the one that the data folder's `owner.json` names. */
@Module({ controllers: [OwnerController] })
export class OwnerModule {
  static of(dataDir: string, id: string): DynamicModule {
    return { module: OwnerModule, providers: [{ provide: CLAIM, useValue: { dataDir, id } }] };
  }
}

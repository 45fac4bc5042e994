import { Controller } from '@nestjs/common';
import type { Page } from '@pawl/ports';
import {
  BaseCore,
  DeadLettersApi,
  type DeadLetterReplay,
  type DeadLetterSummary,
  type DeadLetterView,
} from '@pawl/runtime';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class DeadLettersController {
  private readonly letters: DeadLettersApi;

  constructor(core: BaseCore) {
    this.letters = new DeadLettersApi(core);
  }

  @Route('listDeadLetters')
  list(@Checked() { query }: CheckedRequest<'listDeadLetters'>): Promise<Page<DeadLetterSummary>> {
    return this.letters.list(query);
  }

  @Route('getDeadLetter')
  get(@Checked() { params }: CheckedRequest<'getDeadLetter'>): Promise<DeadLetterView> {
    return this.letters.get(params.id);
  }

  @Route('replayDeadLetter')
  replay(@Checked() { params }: CheckedRequest<'replayDeadLetter'>): Promise<DeadLetterReplay> {
    return this.letters.replay(params.id);
  }

  @Route('dropDeadLetter')
  async drop(@Checked() { params: { id } }: CheckedRequest<'dropDeadLetter'>): Promise<{ id: string }> {
    await this.letters.drop(id);
    return { id };
  }
}

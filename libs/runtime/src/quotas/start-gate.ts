import { PawlError, type Failure, type Run, type Start } from '@pawl/kernel';
import { weigh } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { BacklogBound, type Room } from './backlog-bound.ts';
import { StoreBound } from './store-bound.ts';

/** Whether a run of this id has been accepted before. A repeat needs no room, so its caller can learn the outcome. */
type IsRepeat = () => Promise<boolean>;

/** What every new root run passes, whoever starts it: room in the store, and in the backlog where that has a bound. */
export class StartGate {
  private readonly store: StoreBound;
  private readonly backlog?: BacklogBound;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'registry' | 'clock' | 'log' | 'metrics'>,
    maxBacklog?: number,
  ) {
    this.store = new StoreBound(core);
    if (maxBacklog) this.backlog = new BacklogBound(core, maxBacklog);
  }

  /** For a starter that can wait and ask again. Gives room for an input of about this size, or why there is none. */
  async enter(bytes: number): Promise<Room | Failure> {
    const inStore = await this.enterStore(bytes);
    if (!this.backlog || 'code' in inStore) return inStore;
    let inBacklog: Room | undefined;
    try {
      inBacklog = await this.backlog.enter();
    } finally {
      if (!inBacklog) inStore.close();
    }
    if (inBacklog) return { close: () => [inStore, inBacklog].forEach((room) => room.close()) };
    const message = `The backlog is at its limit of ${this.backlog.most} jobs, so the run was not started. Try again later.`;
    return { code: 'BACKLOG_FULL', message };
  }

  /** For a starter that needs an answer now. Throws `STORE_FULL` or `BACKLOG_FULL`, and gives nothing for a repeat. */
  async admit({ input }: Pick<Start, 'input'>, isRepeat: IsRepeat): Promise<Room | undefined> {
    return this.roomOrThrow(await this.enter(weigh(input)), isRepeat);
  }

  /** The same for a fork, which an operator makes and the backlog does not bound. */
  async admitFork(original: Run, isRepeat: IsRepeat): Promise<Room | undefined> {
    return this.roomOrThrow(await this.enterStore(weigh(original)), isRepeat);
  }

  private async enterStore(bytes: number): Promise<Room | Failure> {
    const answer = await this.store.enter(bytes);
    if (typeof answer !== 'string') return answer;
    const message = `The store is nearly full (limit: ${answer}), so the run was not started. Runs that have begun go on. Try again later.`;
    return { code: 'STORE_FULL', message };
  }

  private async roomOrThrow(answer: Room | Failure, isRepeat: IsRepeat): Promise<Room | undefined> {
    if (!('code' in answer)) return answer;
    if (await isRepeat()) return undefined;
    const { startsRefused, startsRefusedByStore } = this.core.metrics;
    (answer.code === 'STORE_FULL' ? startsRefusedByStore : startsRefused).of().add();
    throw PawlError.of(answer);
  }
}

import { sleep, type Clock } from '@pawl/ports';
import type { Flow, IntakeJob } from '@pawl/protocol';
import { Line, Postponed, RECOUNT_MS, type Place, type Room, type StartGate } from '@pawl/runtime';

/** How often a message that waits behind the starts looks for its run. */
const LOOK_AGAIN_MS = 1000;

/** The starts from NATS that wait at the gate, in fair turns. They stay unacknowledged. */
export class StartLine {
  private readonly line: Line;
  private readonly places = new WeakMap<IntakeJob, Place>();
  private messagesBehind = 0;

  constructor(
    private readonly gate: StartGate,
    queue: string,
    private readonly clock: Clock,
  ) {
    this.line = new Line(queue, clock);
  }

  counts(): Record<string, number> {
    return { [this.line.queue]: this.line.length + this.messagesBehind };
  }

  /** For a message whose run may be among the starts. Resolves when it should look again. */
  async waitBehind(signal: AbortSignal): Promise<void> {
    this.messagesBehind++;
    await sleep(this.clock, LOOK_AGAIN_MS, signal);
    this.messagesBehind--;
  }

  /** Gives room, or nothing for a job that turns out to need none. Throws `Postponed` if the job must wait. */
  async admit(job: IntakeJob, flow: Flow, needsNone: () => Promise<boolean>): Promise<Room | undefined> {
    const { line } = this;
    const known = this.places.get(job);
    const place = known ?? { ...flow, since: job.sequence };
    const asks = line.isNext(place);
    const answer = asks ? await this.gate.enter(job.body.length) : undefined;
    const room = answer && 'close' in answer ? answer : undefined;
    if (room || (!known && (await needsNone()))) {
      line.serve(place);
      return room;
    }
    this.places.set(job, place);
    line.join(place);
    if (asks) line.askIn(RECOUNT_MS);
    throw new Postponed({ over: (signal) => line.sleep(place, signal), leave: () => line.leave(place) });
  }
}

import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { Job, RelayJob } from '@pawl/broker';
import type { IntakeJob } from '@pawl/protocol';
import { Core, Intake, Reducer, Relay, Retention } from '@pawl/runtime';
import { Duties, OnJob } from '@pawl/transport';

@Controller()
class ReducerController {
  private readonly reducer: Reducer;
  private readonly intake?: Intake;
  private readonly relay?: Relay;

  constructor(core: Core, duties: Duties) {
    this.reducer = new Reducer(core);
    duties.services.add('reducer');
    duties.prepare(() => new Retention(core).storeSetting());
    duties.consume('input', this.reducer.feed, { awaited: true });
    duties.keepRunning(() => Promise.resolve(core.reducer.connect(this.reducer)));
    if (core.broker.relay) {
      const relay = (this.relay = new Relay(core, core.broker.relay));
      duties.prepare(() => relay.maintain());
      duties.keepRunning((signal) => relay.keepMaintaining(signal));
      duties.consume('relay', relay.feed, { awaited: true });
    }
    if (core.callers) {
      this.intake = new Intake(core, core.callers, this.reducer);
      duties.consume('intake', this.intake.feed);
    }
  }

  @OnJob('input')
  reduce(@Payload() job: Job): Promise<void> {
    return this.reducer.handle(job);
  }

  @OnJob('relay')
  async handOn(@Payload() job: RelayJob): Promise<void> {
    await this.relay?.handle(job);
  }

  @OnJob('intake')
  async admit(@Payload() job: IntakeJob): Promise<void> {
    await this.intake?.handle(job);
  }
}

@Module({ controllers: [ReducerController] })
export class ReducerModule {}

import { Controller, Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import type { Job, RelayJob } from '@pawl/ports';
import type { IntakeJob } from '@pawl/protocol';
import { Intake, Reducer, Relay } from '@pawl/reducer-service';
import { Core } from '@pawl/runtime';
import { Retention } from '@pawl/timer-service';
import { Lifecycle, OnJob } from '@pawl/transport';

@Controller()
class ReducerController {
  private readonly reducer: Reducer;
  private readonly intake?: Intake;
  private readonly relay?: Relay;

  constructor(core: Core, lifecycle: Lifecycle) {
    this.reducer = new Reducer(core);
    lifecycle.services.add('reducer');
    lifecycle.prepare(() => new Retention(core).storeSetting());
    lifecycle.consume('input', this.reducer.feed, { awaited: true });
    lifecycle.keepRunning(() => Promise.resolve(core.reducer.connect(this.reducer)));
    if (core.broker.relay) {
      const relay = (this.relay = new Relay(core, core.broker.relay));
      lifecycle.prepare(() => relay.maintain());
      lifecycle.keepRunning((signal) => relay.keepMaintaining(signal));
      lifecycle.consume('relay', relay.feed, { awaited: true });
    }
    if (core.callers) {
      this.intake = new Intake(core, core.callers, this.reducer);
      lifecycle.consume('intake', this.intake.feed);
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

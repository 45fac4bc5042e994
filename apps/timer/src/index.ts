import { Module } from '@nestjs/common';
import { Core, Timers } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

@Module({})
export class TimerModule {
  constructor(core: Core, duties: Duties) {
    duties.keepRunning((signal) => new Timers(core).run(signal));
  }
}

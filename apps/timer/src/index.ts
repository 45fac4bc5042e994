import { Module } from '@nestjs/common';
import { Core, Sweeper, Timers } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

@Module({})
export class TimerModule {
  constructor(core: Core, duties: Duties) {
    duties.services.add('timer');
    duties.keepRunning((signal) => new Timers(core).run(signal));
    const { streams } = core.settings;
    if (streams) duties.keepRunning((signal) => new Sweeper(core, streams.retentionDays).run(signal));
  }
}

import { Module } from '@nestjs/common';
import { Core, Retention, Timers } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

@Module({})
export class TimerModule {
  constructor(core: Core, duties: Duties) {
    duties.services.add('timer');
    duties.keepRunning((signal) => new Timers(core).run(signal));
    if (!core.settings.streams) return;
    const retention = new Retention(core);
    duties.prepare(() => retention.storeSetting());
    duties.keepRunning((signal) => retention.enforce(signal));
  }
}

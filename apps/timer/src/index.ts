import { Module } from '@nestjs/common';
import { Core } from '@pawl/runtime';
import { Retention, Timers } from '@pawl/timer-service';
import { Lifecycle } from '@pawl/transport';

@Module({})
export class TimerModule {
  constructor(core: Core, lifecycle: Lifecycle) {
    lifecycle.services.add('timer');
    lifecycle.keepRunning((signal) => new Timers(core).run(signal));
    if (!core.settings.streams) return;
    const retention = new Retention(core);
    lifecycle.prepare(() => retention.storeSetting());
    lifecycle.keepRunning((signal) => retention.enforce(signal));
  }
}

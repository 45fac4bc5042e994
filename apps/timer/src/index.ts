import { timerService } from '@pawl/timer-service';
import { serviceModule } from '@pawl/transport';

export const TimerModule = serviceModule('timer', timerService);

/** For a command that starts services for its own use: it leaves the schedules as they are. */
export const PrivateTimerModule = serviceModule('timer', (core) =>
  timerService(core, { firesSchedules: false }),
);

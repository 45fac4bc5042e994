import { timerService } from '@pawl/timer-service';
import { serviceModule } from '@pawl/transport';

export const TimerModule = serviceModule('timer', timerService);

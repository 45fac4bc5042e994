import { reducerService } from '@pawl/reducer-service';
import { serviceModule } from '@pawl/transport';

export const ReducerModule = serviceModule('reducer', reducerService);

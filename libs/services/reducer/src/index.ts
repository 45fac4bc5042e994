export { Reducer } from './reducer.ts';
export { reducerService } from './service.ts';

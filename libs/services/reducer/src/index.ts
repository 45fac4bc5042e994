export { Intake } from './intake.ts';
export { Reducer } from './reducer.ts';
export { Relay } from './relay.ts';

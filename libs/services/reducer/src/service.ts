import type { Core, CoreOf, Service } from '@pawl/runtime';
import { Retention } from '@pawl/timer-service';
import { ExternalTimeouts } from './external-timeouts.ts';
import { Intake } from './intake.ts';
import { Reducer } from './reducer.ts';
import { Relay } from './relay.ts';

type ReducerCore = Pick<Core, 'reducer' | 'callers'> &
  CoreOf<typeof Reducer> &
  CoreOf<typeof Relay> &
  CoreOf<typeof Intake> &
  CoreOf<typeof ExternalTimeouts> &
  CoreOf<typeof Retention>;

/** Decides inputs. On the mesh it also hands on what entries set going, and takes the requests of callers on NATS. */
export function reducerService(core: ReducerCore): Service {
  const reducer = new Reducer(core);
  const relay = core.broker.relay && new Relay(core, core.broker.relay);
  const intake = core.callers && new Intake(core, core.callers, reducer.starts);
  return {
    preparations: [() => new Retention(core).storeSetting(), async () => relay?.maintain()],
    handlers: { input: reducer, ...(relay && { relay }), ...(intake && { intake }) },
    awaited: ['input', 'relay'],
    loops: [
      () => core.reducer.connect(reducer),
      (signal) => relay?.keepMaintaining(signal),
      (signal) => new ExternalTimeouts(core).keepChecking(signal),
    ],
  };
}

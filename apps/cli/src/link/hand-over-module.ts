import { once } from 'node:events';
import { Module, type DynamicModule } from '@nestjs/common';
import { messageOf } from '@pawl/kernel';
import { Core } from '@pawl/runtime';
import { Duties } from '@pawl/transport';

const TOPIC = 'stand-in.left';

/** Lets a command that stood in for the mesh's services tell the commands which relied on it that it has left. */
@Module({})
export class HandOverModule {
  /** Loops are stopped after the last pull has ended, so whoever hears this finds the queues free. */
  static announcing(): DynamicModule {
    return atStop(({ broker, log }) => async () => {
      await broker
        .dispatch([{ kind: 'signal', topic: TOPIC, body: new Uint8Array() }])
        .catch((error: unknown) => {
          log.warn({ error: messageOf(error) }, 'Cannot tell other commands to take over.');
        });
    });
  }

  static hearing(listener: () => void): DynamicModule {
    return atStop(({ broker }) => broker.listen(TOPIC, listener));
  }
}

/** `begin` is called when the services start, and what it gives when they stop. */
function atStop(begin: (core: Core) => () => unknown): DynamicModule {
  const useFactory = (core: Core, duties: Duties): void =>
    duties.keepRunning(async (signal) => {
      const end = begin(core);
      await once(signal, 'abort');
      await end();
    });
  return { module: HandOverModule, providers: [{ provide: TOPIC, inject: [Core, Duties], useFactory }] };
}

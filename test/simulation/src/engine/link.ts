import { Unavailable } from '@pawl/ports';
import type { Faults, Operation } from './faults.ts';
import type { Process } from './process.ts';

/** The message of every failure that the simulation injects. */
export const INJECTED = 'The simulated server did not answer.';

const LONGEST_TIMEOUT_MS = 2000;

export interface Server {
  /** It takes no request before this time. */
  downUntil: number;
}

/** One process's connection to one server. Every operation on it is a point where the seed may step in. */
export class Link {
  constructor(
    readonly process: Process,
    private readonly server: Server,
    private readonly faults: Faults,
  ) {}

  isUp(): boolean {
    return this.faults.clock.now() >= this.server.downUntil;
  }

  /** Carries a request to the server, where `effect` happens at once, and carries the answer back. */
  call<T>(operation: Operation, detail: string, effect: () => T): Promise<T> {
    const { process, faults } = this;
    const { clock, random, trace } = faults;
    return new Promise((resolve, reject) => {
      const fail = (): void =>
        void process.after(random.between(1, LONGEST_TIMEOUT_MS), () => reject(new Unavailable(INJECTED)));
      const perform = (): (() => void) => {
        trace.say(process.name, `${operation} ${detail}`);
        try {
          const result = effect();
          return () => resolve(result);
        } catch (error) {
          const failure = error as Error;
          return () => reject(failure);
        }
      };
      const complete = (): void => void process.after(faults.latency(), perform());
      const arrive = (): void => {
        if (!this.isUp()) {
          fail();
          return;
        }
        const mishap = process.alive ? faults.mishap(operation, process.hasFrozen) : undefined;
        if (mishap) trace.say('FAULT', `${process.name}: ${mishap} ${operation} ${detail}`);
        switch (mishap) {
          case undefined:
            complete();
            break;
          case 'crash before':
            process.kill();
            break;
          case 'crash after':
            perform();
            process.kill();
            break;
          case 'pause before':
            process.freeze(faults.spell());
            process.after(0, arrive);
            break;
          case 'pause after':
            process.freeze(faults.spell());
            complete();
            break;
          case 'failure before':
            fail();
            break;
          case 'failure after':
            perform();
            fail();
            break;
          case 'straggling':
            clock.after(faults.spell(), perform);
            fail();
            break;
          case 'slow':
            clock.after(faults.spell(random.between(1, faults.climate.leaseMs)), arrive);
            break;
        }
      };
      if (process.alive) clock.after(faults.latency(), arrive);
    });
  }

  /** The same, for a request whose sender does not wait to hear. */
  send(operation: Operation, detail: string, effect: () => void): void {
    this.call(operation, detail, effect).catch(() => undefined);
  }
}

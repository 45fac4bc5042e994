import type { DefinitionFile } from '@pawl/definitions';
import type { Random } from '../engine/random.ts';
import { drawAgents, specOf, type Agent } from './agents.ts';
import type { Order } from './order.ts';
import { Plots } from './plots.ts';
import { orderOf, Scripts } from './scripts.ts';

/** What one caller does with one run id. Times are milliseconds after the step before. */
export interface Intent {
  readonly id: string;
  readonly order: Order;
  readonly door: 'http' | 'nats';
  readonly conversationId?: string;
  readonly startAfter: number;
  /** Then, side by side: the same start again, another under the same id, a cancel and a fork. */
  readonly repeatAfter?: number;
  readonly rival?: { readonly after: number; readonly order: Order };
  readonly cancelAfter?: number;
  readonly forkAfter?: number;
}

/** All that the callers of one simulation will ask for. */
export interface Plan {
  readonly definitions: readonly DefinitionFile[];
  readonly agents: readonly Agent[];
  readonly scripts: Scripts;
  readonly plots: Plots;
  /** The intents of a thread start one after another, each once the one before was accepted. */
  readonly threads: readonly (readonly Intent[])[];
  /** Whether an operator retries incidents, or they wait out their backoff. */
  readonly retriesIncidents: boolean;
}

export function drawPlan(random: Random): Plan {
  const agents = drawAgents(random);
  const scripts = new Scripts(agents, random);
  const plots = new Plots(scripts, random);
  const sometimes = (chance: number): number | undefined =>
    random.chance(chance) ? random.between(0, random.pick([50, 2000, 15_000])) : undefined;

  const threads = random.several(1, 3, (thread): Intent[] => {
    const level = random.pick([0, 0, 1, 2]);
    const door = random.pick(['http', 'nats'] as const);
    const conversationId = random.chance(0.25) ? `chat${thread}` : undefined;
    return random.several(conversationId ? 2 : 1, conversationId ? 3 : 1, (place) => {
      const id = `r${thread}${place}`;
      const rivalAfter = conversationId ? undefined : sometimes(0.12);
      return {
        id,
        door,
        conversationId,
        order:
          !conversationId && random.chance(0.3)
            ? plots.draw(id)
            : orderOf(scripts.draw(id, level, { misspelt: !conversationId && random.chance(0.02) })),
        startAfter: random.between(0, random.pick([10, 3000])),
        repeatAfter: sometimes(0.2),
        rival:
          rivalAfter === undefined
            ? undefined
            : { after: rivalAfter, order: orderOf(scripts.draw(`${id}x`, 2)) },
        cancelAfter: sometimes(0.2),
        forkAfter: sometimes(0.15),
      };
    });
  });
  return {
    definitions: [...agents.map(specOf), ...plots.definitions],
    agents,
    scripts,
    plots,
    threads,
    retriesIncidents: random.chance(0.6),
  };
}

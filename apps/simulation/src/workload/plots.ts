import type { DefinitionFile } from '@pawl/definition';
import { allOf, drawPlot, graphOf, processOf, type Cast, type Plot } from '@pawl/plots';
import type { Random } from '../engine/random.ts';
import type { Order } from './order.ts';
import type { Scripts } from './scripts.ts';

const TOOLS = ['shop:look', 'shop:look', 'post:send'];
/** The agent that calls no other, and its level. */
const [AGENT, LEVEL] = ['clerk', 2];
const CAST: Cast = { argument: 'label', agentRef: AGENT, promptOf: (name) => name };

/** Draws the runs that are not agents, with scripts for their calls, and finds each part again by its name. */
export class Plots {
  /** What must be published for the plots that were drawn. */
  readonly definitions: DefinitionFile[] = [];
  private readonly parts = new Map<string, Plot>();

  constructor(
    private readonly scripts: Scripts,
    private readonly random: Random,
  ) {}

  named(name: string): Plot {
    const plot = this.parts.get(name);
    if (!plot) throw new Error(`Nothing is plotted for ${name}.`);
    return plot;
  }

  draw(name: string): Order {
    const plot = drawPlot(this.random, name, TOOLS);
    for (const part of allOf(plot)) {
      this.parts.set(part.name, part);
      if (part.kind === 'call') this.scripts.drawCall(part.name, part.tool);
      if (part.kind === 'agent') this.scripts.draw(part.name, LEVEL);
    }
    const variables = { mood: 'calm' };
    if (this.random.chance(0.5))
      return { type: 'workflow:run', input: { workflow: graphOf(plot, CAST) }, variables };
    this.definitions.push({ file: `${name}.bpmn`, source: processOf(plot, CAST) });
    return { type: 'process:start', input: { processRef: name }, variables };
  }
}

import type { DefinitionFile } from '@pawl/definitions';
import { allOf, casesOf, drawPlot, graphOf, processOf, type Cast, type Plot } from '@pawl/random-definitions';
import type { Random } from '../engine/random.ts';
import { GOVERNED, specOf } from './agents.ts';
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
    const type = this.random.pick(['workflow:run', 'process:start', 'case:start'] as const);
    const governed = new Set<string>();
    for (const part of allOf(plot)) {
      this.parts.set(part.name, part);
      if (part.kind === 'call') this.scripts.drawCall(part.name, part.tool);
      if (part.kind !== 'agent') continue;
      if (type === 'case:start' && this.random.chance(0.8)) governed.add(part.name);
      if (governed.has(part.name)) this.scripts.drawGoverned(part.name, TOOLS);
      else this.scripts.draw(part.name, LEVEL);
    }

    const variables = { mood: 'calm' };
    switch (type) {
      case 'workflow:run':
        return { type, input: { workflow: graphOf(plot, CAST) }, variables };
      case 'process:start':
        this.definitions.push({ file: `${name}.bpmn`, source: processOf(plot, CAST) });
        return { type, input: { processRef: name }, variables };
      case 'case:start': {
        const plays = (part: string): boolean => governed.has(part);
        const cast = { ...CAST, governed: { agentRef: GOVERNED.name, tools: [...new Set(TOOLS)], plays } };
        this.definitions.push(specOf(GOVERNED), ...casesOf(plot, cast));
        return { type, input: { caseRef: name }, variables };
      }
    }
  }
}

import { createHash } from 'node:crypto';
import { itemFor } from '@pawl/random-definitions';
import type { Random } from '../engine/random.ts';
import { GATED_TOOLS, GOVERNED, type Agent } from './agents.ts';
import type { Order } from './order.ts';

export const ONCE_ONLY_TOOLS = ['post:send', 'post:wire'];
const TOOLS = ['shop:look', 'shop:look', 'shop:pay', 'shop:pay', ...ONCE_ONLY_TOOLS];

/** Enough to be stored as a blob, and too little to be cut. */
const PADDING = ' '.repeat(70_000);

/** How a model or a tool behaves when it is called. */
export interface Conduct {
  readonly takesMs: number;
  /** How many of its first calls meet a transient fault. */
  readonly faults: number;
  readonly large: boolean;
}

/** All that the model will say in one run. Its prompt is the label. */
export interface Script extends Conduct {
  readonly label: string;
  readonly agent: Agent;
  /** Whether its start names an agent that was never published. */
  readonly misspelt: boolean;
  /** The groups that must each approve a gated call before it runs. */
  readonly gates: readonly string[];
  readonly turns: readonly (readonly Step[])[];
  /** Whether the model refuses where it would answer. */
  readonly refuses: boolean;
}

/** One call that the model makes. */
export interface Step extends Conduct {
  readonly label: string;
  /** As docs/agents.md derives it from turn and position. Only an agent's can be foretold. */
  readonly effectId?: string;
  readonly tool: string;
  readonly child?: Script;
  /** The plan item by which an agent in case mode has its case make the call. */
  readonly item?: string;
  /** Whether the tool ends with a coded error. */
  readonly fails: boolean;
  /** How many of its first calls kill their worker. */
  readonly kills: number;
  /** What people make of it. When it is contested, one approves as the other rejects. */
  readonly stance: 'approved' | 'rejected' | 'contested';
}

/** Draws scripts, and finds them and their steps again by label. */
export class Scripts {
  private readonly scripts = new Map<string, Script>();
  private readonly steps = new Map<string, Step>();

  constructor(
    private readonly agents: readonly Agent[],
    private readonly random: Random,
  ) {}

  script(label: unknown): Script {
    return found(this.scripts, label);
  }

  step(label: unknown): Step {
    return found(this.steps, label);
  }

  draw(label: string, level: number, { misspelt = false, inherited = [] as readonly string[] } = {}): Script {
    const { random } = this;
    const agent = this.agents[level];
    if (!agent) throw new Error(`There is no agent at level ${level}.`);
    const gates = agent.approvalMode === 'before' ? [...inherited, agent.name] : inherited;

    const turns = random.several(inherited.length > 0 ? 1 : 0, 2, (turn) =>
      random.several(1, random.pick([1, 3]), (position) => {
        const effectId = `t${turn + 1}c${position + 1}`;
        const own = `${label}/${effectId}`;
        const delegates = agent.subAgent !== undefined && random.chance(0.25);
        return this.drawStep(
          own,
          effectId,
          delegates ? this.draw(own, level + 1, { inherited: gates }) : undefined,
        );
      }),
    );
    const script = {
      ...this.drawConduct(),
      label,
      agent,
      misspelt,
      gates,
      turns,
      refuses: random.chance(0.04),
    };
    this.scripts.set(label, script);
    return script;
  }

  drawGoverned(label: string, tools: readonly string[]): void {
    const { random } = this;
    const turns = random.several(1, 2, (turn) =>
      random.several(1, 3, (position): Step => {
        const tool = random.pick(tools);
        const step = {
          ...this.drawStep(`${label}/t${turn + 1}c${position + 1}`),
          tool,
          item: itemFor(label, tool),
        };
        this.steps.set(step.label, step);
        return step;
      }),
    );
    this.scripts.set(label, {
      ...this.drawConduct(),
      label,
      agent: GOVERNED,
      misspelt: false,
      gates: [],
      turns,
      refuses: random.chance(0.04),
    });
  }

  /** A call that no model makes. */
  drawCall(label: string, tool: string): void {
    this.steps.set(label, { ...this.drawStep(label), tool });
  }

  private drawStep(label: string, effectId?: string, child?: Script): Step {
    const { random } = this;
    const step: Step = {
      ...this.drawConduct(),
      label,
      effectId,
      child,
      tool: child ? `agent:${child.agent.name}` : random.pick(TOOLS),
      fails: random.chance(0.1),
      kills: random.chance(0.03) ? random.between(1, 4) : 0,
      stance: random.chance(0.75) ? 'approved' : random.pick(['rejected', 'contested', 'contested'] as const),
    };
    this.steps.set(label, step);
    return step;
  }

  private drawConduct(): Conduct {
    const { random } = this;
    return {
      takesMs: random.between(0, random.chance(0.08) ? 12_000 : 300),
      faults: random.chance(0.12) ? random.pick([1, 1, 2, 4]) : 0,
      large: random.chance(0.02),
    };
  }
}

function found<Item>(items: ReadonlyMap<string, Item>, label: unknown): Item {
  const item = items.get(String(label).trim());
  if (!item) throw new Error(`Nothing is scripted for ${String(label).trim()}.`);
  return item;
}

export function orderOf(script: Script): Order {
  const prompt = padded(script.label, script);
  return script.misspelt
    ? { type: 'agent:run', input: { agentRef: 'nobody', prompt } }
    : { type: 'agent:run', input: { agentRef: script.agent.name, prompt }, variables: { mood: 'calm' } };
}

export function isGated({ tool }: Step): boolean {
  return GATED_TOOLS.includes(tool);
}

export function padded(text: string, { large }: Conduct): string {
  return large ? text + PADDING : text;
}

export function resultOf(step: Step): string {
  return padded(`did ${step.label}`, step);
}

/** A run's answer repeats every result that its model was shown, in order, so a wrong one shows in the outcome. */
export function answerOf(script: Script, results: readonly string[]): string {
  const gists = results.map((text) =>
    text.length > 200 ? createHash('sha1').update(text).digest('hex') : text,
  );
  return padded(`${script.label}(${gists.join(', ')})`, script);
}

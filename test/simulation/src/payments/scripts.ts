import type { DefinitionFile } from '@pawl/definitions';
import type { JsonObject, ToolCall } from '@pawl/kernel';
import { tag } from '@pawl/random-definitions';
import type { Random } from '../engine/random.ts';
import { CHAIN, HANDLER, TOOLS, type AgentName } from './gates.ts';
import { bpmnFile, cmmnFile, graphOf, planItem, taskDefinition, toolNode } from './models.ts';

/** Where a payment is asked for, which decides the gates that must hold it. */
export interface Origin {
  /** The id of the start that leads to it. */
  readonly startId: string;
  /** The agents above it, outermost first. */
  readonly agents: readonly AgentName[];
  /** How the last of them makes it. */
  readonly route: 'call' | 'graph' | 'task' | 'stage' | 'process' | 'case' | 'reviewed';
  /** The script and the turn of a call that a model makes itself. */
  readonly askedIn?: { readonly label: string; readonly turn: number };
}

export interface Payment extends Origin {
  /** It is in the arguments, and no other payment has it. */
  readonly ref: string;
  readonly tool: string;
  readonly amount: number;
  readonly takesMs: number;
  /** What its first executions do once they have moved the money. */
  readonly mishaps: readonly ('throw' | 'crash' | 'decline')[];
}

/** Draws what each model will call, and finds scripts and payments again by their names. */
export class Scripts {
  /** The cases and processes that the scripts need. */
  readonly definitions: DefinitionFile[] = [];
  readonly payments = new Map<string, Payment>();
  /** The calls of each turn, by the run's prompt. */
  readonly turns = new Map<string, ToolCall[][]>();

  constructor(private readonly random: Random) {}

  drawPayment(ref: string, origin: Origin): Payment {
    const { random } = this;
    const payment: Payment = {
      ...origin,
      ref,
      tool: random.pick(TOOLS),
      amount: random.pick([20, 400, 9000]),
      takesMs: random.between(0, random.chance(0.15) ? 8000 : 300),
      mishaps: random.several(0, random.pick([0, 0, 2]), () =>
        random.pick(['throw', 'throw', 'crash', 'decline'] as const),
      ),
    };
    this.payments.set(ref, payment);
    return payment;
  }

  /** The script of the last of `agents`. */
  drawAgent(label: string, startId: string, agents: readonly AgentName[]): void {
    const turns: ToolCall[][] = [];
    for (let left = this.random.between(1, agents.length > 1 ? 1 : 2); left > 0; left--) {
      const turn = turns.length;
      const calls = this.random.several(1, 3, (place) =>
        this.drawCall(`${label}-t${turn + 1}c${place + 1}`, {
          startId,
          agents,
          route: 'call',
          askedIn: { label, turn },
        }),
      );
      const awaits = calls.flatMap(({ name }, place) =>
        name === 'subagent__spawn'
          ? { name: 'subagent__await', args: { handle: `t${turn + 1}c${place + 1}` } }
          : [],
      );
      // An author that ends without waiting cancels what it has spawned.
      turns.push(calls, ...(awaits.length > 0 && this.random.chance(0.8) ? [awaits] : []));
    }
    this.turns.set(label, turns);
  }

  /** A case, named as its start, whose agent pays through plan items of every kind. */
  drawCase(startId: string): void {
    const items = this.random.several(1, 3, (place) => `item${place}`);
    const definitions = items.map((item) => this.drawItem(item, startId));
    const table = items.map((id) => tag('discretionaryItem', { id, definitionRef: `${id}-def` }));
    const calls = items.map((item) => ({ name: `case__${item}`, args: {} }));
    this.turns.set(startId, this.random.chance(0.5) ? [calls] : calls.map((call) => [call]));
    this.definitions.push(
      cmmnFile(
        startId,
        planItem('agent'),
        tag('task', { id: 'agent-def' }, taskDefinition('agent:run', { agentRef: HANDLER, prompt: startId })),
        tag('planningTable', {}, ...table),
        ...definitions,
      ),
    );
  }

  private drawCall(name: string, origin: Origin): ToolCall {
    const { startId, agents } = origin;
    const subAgent = subAgentOf(agents);
    const way = this.random.pick(['pay', 'pay', 'pay', 'delegate', 'plan', 'spawn'] as const);
    if (way === 'delegate' && subAgent) {
      this.drawAgent(name, startId, [...agents, subAgent]);
      return { name: `agent__${subAgent}`, args: { prompt: name } };
    }
    if (way === 'spawn' || (way === 'plan' && agents.length === 1)) {
      const workflow = graphOf(
        this.random.several(1, 2, (place) => this.drawNode(`${name}-n${place}`, origin)),
      );
      return { name: way === 'plan' ? 'workflow__run' : 'subagent__spawn', args: { workflow } };
    }
    const { tool, ref, amount } = this.drawPayment(name, origin);
    return { name: tool.replace(':', '__'), args: { ref, amount } };
  }

  private drawNode(name: string, { startId, agents }: Origin): JsonObject {
    const subAgent = subAgentOf(agents);
    if (subAgent && this.random.chance(0.2)) {
      this.drawAgent(name, startId, [...agents, subAgent]);
      return { kind: 'agent', agentRef: subAgent, instruction: name };
    }
    const { tool, ref, amount } = this.drawPayment(name, { startId, agents, route: 'graph' });
    const retry = this.random.chance(0.4) ? { max: 2, backoff_ms: 200 } : undefined;
    return { ...toolNode(tool, { ref, amount }), retry };
  }

  /** Gives the definition of the item. */
  private drawItem(item: string, startId: string): string {
    const route = this.random.pick(['task', 'stage', 'process', 'case'] as const);
    const { tool, ref, amount } = this.drawPayment(`${startId}-${item}`, {
      startId,
      agents: [HANDLER],
      route,
    });
    const call = taskDefinition(tool, { ref, amount: `=${amount}` });
    const id = `${item}-def`;
    const inPlan = planItem(`${item}-pay`) + tag('task', { id: `${item}-pay-def` }, call);
    switch (route) {
      case 'task':
        return tag('task', { id }, call);
      case 'stage':
        return tag('stage', { id, autoComplete: 'true' }, inPlan);
      case 'process':
        this.definitions.push(
          bpmnFile(ref, tag('process', { id: ref }, tag('serviceTask', { id: 'pay' }, call))),
        );
        return tag('processTask', { id, processRef: ref });
      case 'case':
        this.definitions.push(cmmnFile(ref, inPlan));
        return tag('caseTask', { id, caseRef: ref });
    }
  }
}

function subAgentOf(agents: readonly AgentName[]): AgentName | undefined {
  return CHAIN[CHAIN.findIndex((name) => name === agents.at(-1)) + 1];
}

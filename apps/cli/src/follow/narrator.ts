import type { AgentEvent } from '@pawl/agent';
import type { Failure, KernelEvent } from '@pawl/kernel';
import { describeFailure, describeUsage } from '../show/run.ts';
import { say, type Style } from '../terminal/output.ts';
import { excerpt, indent, oneLine } from '../terminal/text.ts';

export type KnownEvent = KernelEvent | AgentEvent;

const COLUMNS_PER_LEVEL = 4;
const COLUMNS_WITHOUT_TERMINAL = 200;
const NARROWEST = 40;

/** Tells one run's history on stderr, a line for each event that a person cares about. */
export class Narrator {
  /** What each open call or task is about, by its effect's id. */
  private readonly subjects = new Map<string, string>();
  private turns = 0;

  constructor(private readonly depth: number) {}

  tell(event: KnownEvent): void {
    switch (event.type) {
      case 'run.started':
        return this.heading(
          `${event.data.ref ?? event.data.start.type} · run ${event.data.start.id}`,
          'bold',
        );
      case 'model.requested':
        this.subjects.set(event.data.id, event.data.model);
        return this.heading(`turn ${(this.turns += 1)} · ${event.data.model}`);
      case 'agent.turn': {
        const { text, calls, usage } = event.data.response;
        if (usage) this.brief(describeUsage(usage), 'dim');
        // A turn without calls is the answer, which is printed in full at the end.
        if (calls.length > 0 && text.trim()) this.brief(`“${text.trim()}”`);
        return;
      }
      case 'tool.requested':
        return this.call(event.data.id, event.data.tool, event.data.args);
      case 'child.started': {
        const { agentRef, ...input } = event.data.input;
        return this.call(event.data.id, typeof agentRef === 'string' ? agentRef : event.data.type, input);
      }
      case 'tool.completed':
        return this.brief(`← ${event.data.tool} ${JSON.stringify(event.data.result)}`, 'dim');
      case 'child.completed':
        return this.brief(`← ${this.subject(event.data)} ${JSON.stringify(event.data.output)}`, 'dim');
      case 'tool.failed':
      case 'child.failed':
        return this.problem(`✗ ${this.subject(event.data)}`, event.data.error, 'red');
      case 'agent.refused':
        return this.problem(`✗ ${event.data.tool}`, event.data.error, 'red');
      case 'agent.reasked':
        return this.brief(`asked again: ${event.data.text}`, 'yellow');
      case 'call.deferred': {
        const { incident, retryAt, error } = event.data;
        const when = incident ? `incident, next try at ${new Date(retryAt).toISOString()}` : 'trying again';
        return this.problem(`! ${this.subject(event.data)}, ${when}`, error, 'yellow');
      }
      case 'resource.watched':
        return this.full(`waiting for ${event.data.uri}`, 'dim');
      case 'run.warned':
        return this.full(`warning: ${event.data.message}`, 'yellow');
      case 'task.opened':
        this.subjects.set(event.data.id, event.data.question.call.tool);
        return;
      case 'task.decided': {
        const { verdict, by, comment } = event.data;
        const line = `${this.subject(event.data)} ${verdict} by ${by}${comment ? `: ${comment}` : ''}`;
        return verdict === 'approved' ? this.full(`✓ ${line}`, 'green') : this.full(`✗ ${line}`, 'red');
      }
      case 'task.expired':
        return this.full(`✗ the approval of ${this.subject(event.data)} expired`, 'red');
      default:
        return;
    }
  }

  private subject({ id }: { readonly id: string }): string {
    return this.subjects.get(id) ?? id;
  }

  private call(id: string, name: string, args: object): void {
    this.subjects.set(id, name);
    this.brief(`→ ${name} ${JSON.stringify(args)}`);
  }

  private problem(what: string, failure: Failure, style: Style): void {
    this.full(`${what} · ${describeFailure(failure)}`, style);
  }

  private heading(text: string, style?: Style): void {
    say(indent(oneLine(text), this.depth * COLUMNS_PER_LEVEL), style);
  }

  private full(text: string, style?: Style): void {
    say(indent(oneLine(text), detailColumn(this.depth)), style);
  }

  private brief(text: string, style?: Style): void {
    const columns = process.stderr.isTTY ? process.stderr.columns : COLUMNS_WITHOUT_TERMINAL;
    this.full(excerpt(text, Math.max(columns - detailColumn(this.depth), NARROWEST)), style);
  }
}

/** Where the lines under a turn begin. */
export function detailColumn(depth: number): number {
  return depth * COLUMNS_PER_LEVEL + 2;
}

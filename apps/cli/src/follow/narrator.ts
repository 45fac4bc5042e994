import type { AgentEvent } from '@pawl/agent';
import type { ProcessEvent } from '@pawl/bpmn';
import type { CaseEvent } from '@pawl/cmmn';
import {
  escapeHidden,
  extractFiles,
  fileMarker,
  isAgentRun,
  iso,
  jsonWithMarkers,
  promptText,
  starterQuestionOf,
  toolOf,
  type Failure,
  type KernelEvent,
  type Prompt,
} from '@pawl/kernel';
import type { WorkflowEvent } from '@pawl/workflow';
import { describePause } from '../show/pause.ts';
import { describeFailure, describeUsage } from '../show/run.ts';
import { say, type Style } from '../terminal/output.ts';
import { excerpt, indent, oneLine } from '../terminal/text.ts';

export type KnownEvent = KernelEvent | AgentEvent | WorkflowEvent | ProcessEvent | CaseEvent;

interface Line {
  /** A `brief` line is cut to the terminal's width. */
  readonly form: 'heading' | 'brief' | 'full';
  readonly text: string;
  readonly style?: Style;
}

const COLUMNS_PER_LEVEL = 4;
const COLUMNS_WITHOUT_TERMINAL = 200;
const NARROWEST = 40;
const QUESTION = 'the question';
const DECIDED = { approved: 'approved', replied: 'answered', rejected: 'rejected', revised: 'sent back' };
const ON_DOUBT = {
  ...DECIDED,
  approved: 'allowed to run again',
  replied: 'given its result',
  rejected: 'failed',
};

const heading = (text: string, style?: Style): Line[] => [{ form: 'heading', text, style }];
const brief = (text: string, style?: Style): Line[] => [{ form: 'brief', text, style }];
const full = (text: string, style?: Style): Line[] => [{ form: 'full', text, style }];
const problem = (what: string, failure: Failure, style: Style): Line[] =>
  full(`${what} · ${describeFailure(failure)}`, style);
const senderOf = ({ by }: { by?: string }): string => by ?? 'a caller';

/** Where the lines under a turn begin. */
export function detailColumn(depth: number): number {
  return depth * COLUMNS_PER_LEVEL + 2;
}

/** Prints one run's history on stderr, a line for each event that a person cares about. */
export class Narrator {
  /** What each call or task is about, by its effect's id. */
  private readonly subjects = new Map<string, string>();
  /** The tasks that ask about an unknown outcome. */
  private readonly unknownOutcomeTasks = new Set<string>();
  /** The tasks by which the agent asks its starter. */
  private readonly starterQuestions = new Set<string>();
  private turns = 0;
  /** A history that lacks its start is never an agent's. */
  private isAgent = false;

  constructor(private readonly depth: number) {}

  printEvent(event: KnownEvent): void {
    const columns = process.stderr.isTTY ? process.stderr.columns : COLUMNS_WITHOUT_TERMINAL;
    for (const { form, text, style } of this.linesFor(event)) {
      const margin = form === 'heading' ? this.depth * COLUMNS_PER_LEVEL : detailColumn(this.depth);
      const width = Math.max(columns - margin, NARROWEST);
      say(indent(form === 'brief' ? excerpt(text, width) : oneLine(text), margin), style);
    }
  }

  private linesFor({ type, data }: KnownEvent): Line[] {
    switch (type) {
      case 'run.started':
        this.isAgent = isAgentRun(data.start.type);
        return [
          ...heading(`${data.ref ?? data.start.type} · run ${data.start.id}`, 'bold'),
          ...extractFiles(data.start.input.prompt ?? null).files.flatMap((file) =>
            brief(fileMarker(file), 'dim'),
          ),
        ];
      case 'run.forked':
        return heading(`${data.ref ?? data.start.type} · forked here as run ${data.start.id}`, 'bold');
      case 'run.warned':
        return full(`warning: ${data.message}`, 'yellow');
      case 'message.joined':
        return brief(`← ${senderOf(data)} adds: “${promptText(data.prompt)}”`);
      case 'message.replied':
        return full(`← the message of run ${data.runId} is the answer`, 'dim');
      case 'message.skipped':
        return full(`← run ${data.runId} adds nothing, and shares this run's outcome`, 'dim');
      case 'run.interrupted':
        return full(`! ${senderOf(data)} interrupts with run ${data.runId}`, 'yellow');
      case 'run.merged':
        return full(`run ${data.runId} has taken this message`, 'dim');
      case 'resource.watched':
        return full(`${data.standing ? 'listens to' : 'queued on'} ${data.uri}`, 'dim');
      case 'signal.received':
        return data.value === undefined ? [] : brief(`← ${data.uri} ${jsonWithMarkers(data.value)}`, 'dim');
      case 'workflow.entered':
        return heading(
          data.frame === 'main' ? data.node : `${data.frame.slice('main/'.length)} ${data.node}`,
        );
      case 'process.entered':
        return data.token === 1 ? [] : heading(data.name ?? data.node);
      case 'process.caught':
        return full(`! ${data.node} catches ${data.code}`, 'yellow');
      case 'workflow.answered':
        return brief(`← ${data.response.text}`, 'dim');
      case 'workflow.retried':
        return problem('! trying again', data.error, 'yellow');
      case 'workflow.failed':
        return problem('✗ nothing was written', data.error, 'red');
      case 'workflow.resumed':
        return full(`resumed from checkpoint ${data.seq}`, 'dim');
      case 'case.moved':
        return data.error
          ? problem(`✗ ${data.item}`, data.error, 'red')
          : heading(`${data.item} · ${data.to}`);
      case 'command.accepted':
        return brief(`${data.by}: ${JSON.stringify(data.command)}`, 'dim');
      case 'model.requested':
        this.subjects.set(data.id, data.model);
        return this.isAgent ? heading(`turn ${this.turns + 1} · ${data.model}`) : brief(`→ ${data.model}`);
      case 'model.completed':
        // On the DBOS host, no `agent.turn` need follow.
        this.turns++;
        return [];
      case 'agent.turn': {
        this.turns = data.turn;
        const { text, calls, usage, refusedFiles } = data.response;
        // A turn without calls is the answer, which is printed in full at the end.
        const remark = calls.length > 0 && text.trim() ? brief(`“${text.trim()}”`) : [];
        const refusal = refusedFiles
          ? full(`! asked again with fewer files · ${refusedFiles.error}`, 'yellow')
          : [];
        return [...refusal, ...(usage ? brief(describeUsage(usage), 'dim') : []), ...remark];
      }
      case 'agent.compacted':
        // The model's call that has just completed was no turn.
        this.turns--;
        return brief(`compacted from about ${data.tokensBefore} tokens to ${data.tokensAfter}`, 'dim');
      case 'agent.offered':
        return brief(`offered: ${data.tools.map(({ name }) => name).join(', ') || 'nothing'}`, 'dim');
      case 'request.failed':
        return problem('✗ its case', data.error, 'red');
      case 'agent.reasked':
        return brief(`asked again: ${data.text}`, 'yellow');
      case 'agent.rejected':
        return full('the model is told of the rejection, and goes on', 'yellow');
      case 'agent.refused':
        return problem(`✗ ${data.tool}`, data.error, 'red');
      case 'tool.requested':
        return this.call(data.id, data.tool, data.args);
      case 'child.started': {
        const { agentRef, ...input } = data.input;
        return this.call(data.id, typeof agentRef === 'string' ? agentRef : data.type, input);
      }
      case 'tool.completed':
        return brief(`← ${data.tool} ${jsonWithMarkers(data.result)}`, 'dim');
      case 'child.completed':
        return brief(`← ${this.subject(data)} ${jsonWithMarkers(data.output)}`, 'dim');
      case 'tool.failed':
      case 'child.failed':
        return problem(`✗ ${this.subject(data)}`, data.error, 'red');
      case 'call.deferred': {
        const next = data.incident ? `incident, next try at ${iso(data.retryAt)}` : 'trying again';
        return problem(`! ${this.subject(data)}, ${next}`, data.error, 'yellow');
      }
      case 'call.rerouted':
        return problem(`! ${this.subject(data)}, going on with ${data.model}`, data.error, 'yellow');
      case 'call.retried':
        return data.by === undefined ? [] : full(`↻ ${this.subject(data)} is tried again for ${data.by}`);
      case 'call.held':
        return full(`${this.subject(data)} has not run, and is held for approval`, 'yellow');
      case 'call.paused':
        return full(`${this.subject(data)} waits, because ${describePause(data.pause)}`, 'yellow');
      case 'call.doubted':
        this.unknownOutcomeTasks.add(data.taskId);
        return [];
      case 'task.opened': {
        this.subjects.set(data.id, toolOf(data.question) ?? QUESTION);
        const question = starterQuestionOf(data.question);
        if (!question) return [];
        this.starterQuestions.add(data.id);
        return brief(`→ asks “${question.text}”`);
      }
      case 'task.edited':
        return full(
          `✎ ${data.by} changed the arguments of ${this.subject(data)} to ${jsonWithMarkers(data.args)}`,
        );
      case 'task.approved':
        return full(`✓ ${this.subject(data)} approved by ${data.by}, and needs more approvals`);
      case 'task.reassigned':
      case 'task.escalated':
        return full(`${this.subject(data)} now waits for ${data.groups.join(', ')}`, 'dim');
      case 'task.decided': {
        const { verdict, by, comment } = data;
        const what = this.unknownOutcomeTasks.has(data.id) ? ON_DOUBT[verdict] : DECIDED[verdict];
        const decision = `${this.subject(data)} ${what} by ${by}${comment ? `: ${comment}` : ''}`;
        if (verdict === 'rejected') return full(`✗ ${decision}`, 'red');
        const answer = this.starterQuestions.has(data.id)
          ? brief(`← “${promptText(data.value as Prompt)}”`)
          : [];
        return [...full(`✓ ${decision}`, 'green'), ...answer];
      }
      case 'task.expired':
        return full(
          `✗ ${this.subject(data) === QUESTION ? QUESTION : `the approval of ${this.subject(data)}`} expired`,
          'red',
        );
      default:
        return [];
    }
  }

  private subject({ id }: { readonly id: string }): string {
    return this.subjects.get(id) ?? id;
  }

  private call(id: string, name: string, args: object): Line[] {
    this.subjects.set(id, name);
    return brief(`→ ${name} ${escapeHidden(jsonWithMarkers(args))}`);
  }
}

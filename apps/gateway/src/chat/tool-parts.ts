import { callId, taskCallId, toolNamed, type AgentEvent, type AgentSetup } from '@pawl/agent';
import { ASK } from '@pawl/calls';
import {
  effectKey,
  isOwnTool,
  type Failure,
  type Json,
  type JsonObject,
  type KernelEvent,
  type ModelResponse,
} from '@pawl/kernel';
import type { Chunk } from './chunks.ts';

export type RunEvent = AgentEvent | KernelEvent;

interface Call {
  readonly toolCallId: string;
  readonly toolName: string;
  input: JsonObject;
  /** The task that holds it. */
  taskId?: string;
}

/** Pawl's own errors can name an approver, quote their comment, or describe the network. */
const OWN_CODES = /^(?!(MCP_)?TOOL_ERROR$)(AGENT|HTTP|MCP|TOOL)_/;

/**
 * Follows a run's tool calls, and says what a browser sees of them: each call's tool and arguments, and what a
 * connector answered. Skills, recalled history and the output of child runs are meant for the model alone.
 */
export class ToolParts {
  private tools: AgentSetup['tools'] = [];
  /** By effect id. */
  private readonly unfinished = new Map<string, Call>();

  constructor(private readonly runId: string) {}

  /** The calls that a new message inherits. */
  showUnfinished(): Chunk[] {
    return [...this.unfinished.values()].flatMap((call) => this.show(call));
  }

  apply({ type, data }: RunEvent): Chunk[] {
    switch (type) {
      case 'agent.started':
        this.tools = data.tools;
        return [];
      case 'agent.turn':
        return this.begin(data.turn, data.response);

      case 'task.opened': {
        const call = data.question.kind === 'approval' && this.unfinished.get(taskCallId(data.id));
        if (!call) return [];
        call.taskId = data.id;
        return this.approvalRequest(call);
      }
      case 'task.edited': {
        const call = this.heldBy(data.id);
        if (call) call.input = data.args;
        return [];
      }
      case 'task.decided':
        return this.decide(data.id, data.verdict === 'approved');
      case 'task.expired':
        return this.decide(data.id, false);

      case 'tool.completed':
        return this.succeed(data.id, isOwnTool(data.tool) ? null : data.result);
      case 'child.completed':
      case 'agent.defined':
      case 'agent.patched':
      case 'agent.spawned':
      case 'agent.polled':
        return this.succeed(data.id);
      case 'tool.failed':
        return this.fail(data.id, errorText(data.error));
      case 'child.failed':
      case 'agent.refused':
        return this.fail(data.id, data.error.code);
      case 'effect.cancelled':
        return this.fail(data.id, 'TOOL_OUTCOME_UNKNOWN');

      // A call that awaits a spawned child ends with no event of its own.
      case 'model.requested':
      case 'run.completed':
        return [...this.unfinished.keys()].flatMap((id) => this.succeed(id));
      case 'run.failed':
      case 'run.cancelled':
        return [...this.unfinished.keys()].flatMap((id) => this.fail(id, 'TOOL_NOT_RUN'));
      default:
        return [];
    }
  }

  /** A question is shown only once it has been put, which the run may refuse to do. */
  private begin(turn: number, { calls }: ModelResponse): Chunk[] {
    return calls.flatMap((asked, position) => {
      const id = callId(turn, position);
      const toolName = toolNamed(this.tools, asked.name);
      if (toolName === ASK.name) return [];
      const call = {
        toolCallId: effectKey(this.runId, id),
        toolName,
        input: 'args' in asked ? asked.args : {},
      };
      this.unfinished.set(id, call);
      return this.show(call);
    });
  }

  private show(call: Call): Chunk[] {
    const { toolCallId, toolName, input } = call;
    return [
      { type: 'tool-input-available', toolCallId, toolName, input, providerExecuted: true },
      ...this.approvalRequest(call),
    ];
  }

  private approvalRequest({ toolCallId, taskId }: Call): Chunk[] {
    if (taskId === undefined) return [];
    return [{ type: 'tool-approval-request', toolCallId, approvalId: effectKey(this.runId, taskId) }];
  }

  private heldBy(taskId: string): Call | undefined {
    const call = this.unfinished.get(taskCallId(taskId));
    return call?.taskId === taskId ? call : undefined;
  }

  /** An approved call is shown again, as under way and with the arguments that it will run with. */
  private decide(taskId: string, isApproved: boolean): Chunk[] {
    const call = this.heldBy(taskId);
    if (!call) return [];
    call.taskId = undefined;
    if (isApproved) return this.show(call);
    return this.end(taskCallId(taskId), (toolCallId) => ({ type: 'tool-output-denied', toolCallId }));
  }

  private succeed(id: string, output: Json = null): Chunk[] {
    return this.end(id, (toolCallId) => ({ type: 'tool-output-available', toolCallId, output }));
  }

  private fail(id: string, errorText: string): Chunk[] {
    return this.end(id, (toolCallId) => ({ type: 'tool-output-error', toolCallId, errorText }));
  }

  private end(id: string, chunk: (toolCallId: string) => Chunk): Chunk[] {
    const call = this.unfinished.get(id);
    this.unfinished.delete(id);
    return call ? [chunk(call.toolCallId)] : [];
  }
}

function errorText({ code, message }: Failure): string {
  return OWN_CODES.test(code) ? code : `${code}: ${message}`;
}

import { setMaxListeners } from 'node:events';
import type { Toolbox, ToolServer } from '@pawl/connectors';
import { findPending, namespaceOf, type Fault, type Outcome, type Run } from '@pawl/kernel';
import type { QueueName } from '@pawl/ports';
import { Unreadable, type CallJob } from '@pawl/protocol';
import type { Executor, Permit } from '@pawl/runtime';
import { isCheckpointCall } from '@pawl/workflow';
import { ServerAttendant, type AttendantCore } from './servers/attendant.ts';
import { TIMED_OUT, withTimeLimit } from './time-limit.ts';

type ToolCall = NonNullable<CallJob['toolCall']>;

/** Runs the connectors of one toolbox, and the tools of some servers. */
export class ToolExecutor implements Executor {
  readonly queues: QueueName[];
  readonly slots: number;
  private readonly attendants: ReadonlyMap<string, ServerAttendant>;

  constructor(
    private readonly core: AttendantCore,
    private readonly toolbox: Toolbox,
    servers: readonly ToolServer[] = [],
  ) {
    this.attendants = new Map(servers.map((server) => [server.namespace, new ServerAttendant(core, server)]));
    this.queues = [...toolbox.namespaces, ...this.attendants.keys()].map(
      (namespace) => `tool.${namespace}` as const,
    );
    this.slots = core.settings.slots.tool;
  }

  /** Registers what is served, so that runs which start from now on can be offered it. */
  async announce(): Promise<void> {
    for (const namespace of this.toolbox.namespaces) {
      await this.core.registry.register(namespace, this.toolbox.capabilities(namespace));
    }
    await Promise.all([...this.attendants.values()].map((attendant) => attendant.announceAtStart()));
  }

  /** Follows the servers' tools and resources until the signal aborts. */
  async attendServers(signal: AbortSignal): Promise<void> {
    setMaxListeners(Infinity, signal);
    await Promise.all([...this.attendants.values()].map((attendant) => attendant.attend(signal)));
  }

  async closeServers(): Promise<void> {
    await Promise.all([...this.attendants.values()].map(({ server }) => server.close()));
  }

  /**
   * A tool says for itself whether its calls may repeat. If it does not, one approval stands for one execution.
   * A call with invalid arguments will not run, so nobody need ever be asked about it.
   */
  async mustNotRepeat({ toolCall }: CallJob): Promise<boolean> {
    if (!toolCall) return false;
    const { tool, args, gated } = toolCall;
    if (this.isRepeatable(toolCall) ?? !gated) return false;
    if (this.serverOf(tool)) return true;
    // A schema's own code may hang, as a handler may.
    const limit = { clock: this.core.clock, seconds: this.toolbox.attemptSeconds(tool) };
    const refusal = await withTimeLimit(limit, () => this.toolbox.check(tool, args));
    return refusal === undefined || refusal === TIMED_OUT || refusal.retry !== undefined;
  }

  async execute({ runId, effectId, toolCall }: CallJob, run: Run, permit: Permit): Promise<Outcome> {
    const effect = findPending(run, effectId);
    if (effect?.kind === 'watch') {
      const attendant = this.attendants.get(effect.through ?? '');
      return attendant?.watches.begin(runId, effect, permit.signal) ?? lacking(`the server of ${effect.uri}`);
    }
    if (!toolCall) throw new Unreadable('The job on a tool queue names no tool.');
    const { tool } = toolCall;
    const callee = this.toolbox.has(tool) ? this.toolbox : this.serverOf(tool);
    if (callee) {
      const outcome = await this.callInTime(callee, runId, toolCall, permit);
      return !outcome.ok && outcome.retry && this.isRepeatable(toolCall)
        ? { ...outcome, safeToRepeat: true }
        : outcome;
    }

    // During a rollout, a newer worker on the same queue may have the tool.
    const registered = (await this.core.registry.list()).some(({ name }) => name === tool);
    return registered
      ? lacking(tool)
      : { ok: false, error: { code: 'TOOL_UNRESOLVED', message: `${tool} is no longer registered.` } };
  }

  private async callInTime(
    callee: Toolbox | ToolServer,
    runId: string,
    { tool, args, context, idempotencyKey }: ToolCall,
    { signal: outer, confirm, trace }: Permit,
  ): Promise<Outcome> {
    const seconds = callee.attemptSeconds(tool);
    let began = false;
    const begin = async (): Promise<void> => {
      await confirm();
      began = true;
    };
    const outcome = await withTimeLimit({ clock: this.core.clock, seconds, outer }, (signal) =>
      callee.call(tool, args, { context, runId, idempotencyKey, signal, trace }, begin),
    );
    return outcome === TIMED_OUT ? timedOut(tool, seconds, began) : outcome;
  }

  /** Undefined if the tool does not say. A checkpoint's server says so by its contract, whatever its hints are. */
  private isRepeatable({ tool, args, gated }: ToolCall): boolean | undefined {
    const server = this.serverOf(tool);
    if (!server) return this.toolbox.repeatable(tool);
    return (!gated && isCheckpointCall(tool, args)) || server.repeatable(tool);
  }

  private serverOf(tool: string): ToolServer | undefined {
    return this.attendants.get(namespaceOf(tool))?.server;
  }
}

/** A call that began may have taken effect, so the kernel asks a person about one that must not repeat. */
function timedOut(tool: string, seconds: number, began: boolean): Fault {
  const message = `${tool} did not ${began ? 'end' : 'begin'} within ${seconds} s. If it needs longer, raise its timeoutSeconds.`;
  return {
    ok: false,
    error: { code: 'TOOL_TIMEOUT', message },
    retry: 'transient',
    ...(!began && { safeToRepeat: true }),
  };
}

function lacking(what: string): Outcome {
  const message = `This worker does not have ${what}.`;
  return { ok: false, error: { code: 'TOOL_FAILED', message }, retry: 'transient', safeToRepeat: true };
}

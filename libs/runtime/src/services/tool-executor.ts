import type { QueueName } from '@pawl/broker';
import type { Toolbox } from '@pawl/connectors';
import type { Outcome, Run } from '@pawl/kernel';
import { Unreadable, type CallJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import type { Executor, Permit } from './worker.ts';

/** Runs the connectors of one toolbox. */
export class ToolExecutor implements Executor {
  readonly queues: QueueName[];
  readonly slots: number;

  constructor(
    private readonly core: Pick<Core, 'registry' | 'settings'>,
    private readonly toolbox: Toolbox,
  ) {
    this.queues = toolbox.namespaces.map((namespace) => `tool.${namespace}` as const);
    this.slots = core.settings.slots.tool;
  }

  /** Registers what the toolbox serves, so that runs which start from now on can be offered it. */
  async announce(): Promise<void> {
    for (const namespace of this.toolbox.namespaces) {
      await this.core.registry.register(namespace, this.toolbox.capabilities(namespace));
    }
  }

  /** A call with invalid arguments will not run, so nobody need ever be asked about it. */
  async mustNotRepeat({ toolCall }: CallJob): Promise<boolean> {
    if (!toolCall || this.toolbox.repeatable(toolCall.tool)) return false;
    return (await this.toolbox.check(toolCall.tool, toolCall.args)) === undefined;
  }

  async execute({ runId, toolCall }: CallJob, _run: Run, { signal, confirm }: Permit): Promise<Outcome> {
    if (!toolCall) throw new Unreadable('The job on a tool queue names no tool.');
    const { tool, args, context, idempotencyKey } = toolCall;
    if (this.toolbox.has(tool))
      return this.toolbox.call(tool, args, { context, runId, idempotencyKey, signal }, confirm);

    // During a rollout, a newer worker on the same queue may have the tool.
    const registered = (await this.core.registry.list()).some(({ name }) => name === tool);
    return registered
      ? {
          ok: false,
          error: { code: 'TOOL_FAILED', message: `This worker does not have ${tool}.` },
          retry: 'transient',
        }
      : { ok: false, error: { code: 'TOOL_UNRESOLVED', message: `${tool} is no longer registered.` } };
  }
}

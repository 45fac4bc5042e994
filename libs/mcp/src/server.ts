import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Log } from '@pawl/broker';
import type { McpServerSettings } from '@pawl/config';
import {
  fault,
  unlessAborted,
  type CallContext,
  type Hint,
  type Offering,
  type Subscription,
  type ToolServer,
} from '@pawl/connectors';
import type { Capability, JsonObject, Outcome } from '@pawl/kernel';
import { validateArguments } from '@pawl/schema';
import type { Secrets } from '@pawl/secrets';
import { Connection } from './connection.ts';
import { listPrefixes, listTools } from './lists.ts';
import { reasonOf, Refusal } from './refusal.ts';
import type { Session } from './session.ts';
import { Subscriptions } from './subscriptions.ts';
import { outcomeOf, readingOf } from './values.ts';
import { Vault } from './vault.ts';

const TIMEOUT_SECONDS = 300;
const INVALID_PARAMS: number = ErrorCode.InvalidParams;
const ABSENT = { ok: true, value: { version: 'absent' } } as const;

/** One configured MCP server, as a tool namespace. It connects when it is first used. */
export class McpToolServer implements ToolServer {
  private readonly vault: Vault;
  private readonly connection: Connection;
  private readonly subscriptions = new Subscriptions();
  private readonly leftOut = new Set<unknown>();
  /** As the server last listed them. Forgotten whenever they may have changed. */
  private tools?: Map<string, Capability>;
  private changed?: () => void;

  constructor(
    readonly namespace: string,
    private readonly settings: McpServerSettings,
    secrets: Secrets,
    private readonly log: Log,
  ) {
    this.vault = new Vault(secrets);
    const listChanged = (): void => {
      this.tools = undefined;
      this.changed?.();
    };
    const interrupted = (): void => {
      listChanged();
      this.subscriptions.doubtAll();
    };
    this.connection = new Connection(settings, this.vault, {
      listChanged,
      interrupted,
      closed: interrupted,
      updated: (uri) => this.subscriptions.updated(uri),
      said: (line) => log.info({ server: namespace, line }, 'An MCP server wrote to its standard error.'),
    });
  }

  describe(): Promise<Outcome<Offering>> {
    return this.attempt(undefined, async (session) => {
      const capabilities = [...(await this.list(session)).values()];
      const prefixes = this.settings.resources ?? (await listPrefixes(session));
      return { ok: true, value: this.vault.hideIn({ capabilities, prefixes }) };
    });
  }

  /** A lost connection counts as a change, so the follower's next `describe` is what reconnects. */
  follow(changed: () => void): void {
    this.changed = changed;
  }

  repeatable(tool: string): boolean {
    return !this.settings.unrepeatable?.includes(this.nameOf(tool));
  }

  call(
    tool: string,
    args: JsonObject,
    { context, runId, idempotencyKey, signal, trace }: CallContext,
    confirm?: () => Promise<void>,
  ): Promise<Outcome> {
    return this.attempt(signal, async (session) => {
      const { schema } = this.tools?.get(tool) ?? (await this.list(session)).get(tool) ?? {};
      if (!schema) return fault('TOOL_UNRESOLVED', `The MCP server no longer has ${tool}.`);
      const problems = validateArguments(schema, args);
      if (problems.length > 0) return invalid(tool, problems.join('; '));

      const _meta = { idempotencyKey, context, 'agent/run_id': runId, ...trace };
      const timeout = (this.settings.timeoutSeconds ?? TIMEOUT_SECONDS) * 1000;
      await confirm?.();
      try {
        const result = await session.request(
          { method: 'tools/call', params: { name: this.nameOf(tool), arguments: args, _meta } },
          // A server reports progress only to a client that asks for it.
          { signal, timeout, resetTimeoutOnProgress: true, onprogress: () => undefined },
        );
        return this.vault.around(result, (hidden) => outcomeOf(tool, hidden));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const message = this.vault.hide(error.message);
        return error.code === INVALID_PARAMS ? invalid(tool, message) : fault('MCP_TOOL_ERROR', message);
      }
    });
  }

  subscribe(uri: string, listener: (hint: Hint) => void): Subscription {
    this.subscriptions.add(uri, listener);
    return {
      read: (signal) =>
        this.attempt(signal, async (session) => {
          const result = await this.subscriptions.read(session, uri, signal);
          return result === undefined
            ? ABSENT
            : this.vault.around(result, (hidden) => readingOf(uri, hidden));
        }),
      end: () => this.subscriptions.remove(uri),
    };
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** Whatever is thrown is a transient fault. Rejects as soon as the signal aborts, even while connecting. */
  private async attempt<T>(
    signal: AbortSignal | undefined,
    work: (session: Session) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    signal?.throwIfAborted();
    const outcome = this.connection
      .session()
      .then(work)
      .catch((error: unknown): Outcome<T> => {
        const message = this.vault.hide(`The MCP server ${this.namespace} failed: ${reasonOf(error)}`);
        return { ...fault('MCP_UNAVAILABLE', message), retry: 'transient' };
      });
    return signal ? unlessAborted(outcome, signal) : outcome;
  }

  private async list(session: Session): Promise<Map<string, Capability>> {
    return (this.tools = await listTools(session, this.namespace, (tool) => {
      if (!this.leftOut.has(tool))
        this.log.info(
          { server: this.namespace, tool },
          'An MCP tool is malformed or needs MCP tasks, and is left out.',
        );
      this.leftOut.add(tool);
    }));
  }

  private nameOf(tool: string): string {
    return tool.slice(this.namespace.length + 1);
  }
}

function invalid(tool: string, why: string): Outcome {
  return fault('TOOL_INVALID_ARGUMENTS', `Invalid arguments for ${tool}: ${why}`);
}

import { ProtocolErrorCode } from '@modelcontextprotocol/client';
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
import { cut, type Capability, type Fault, type JsonObject, type Outcome } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { schemaToCheck, validateArguments } from '@pawl/schema';
import type { Secrets } from '@pawl/secrets';
import { Connection } from './connection.ts';
import { listPrefixes, listTools, type ListedTool } from './lists.ts';
import { provesNotRun, retryAfterOf } from './not-sent.ts';
import { reasonOf, Refusal } from './refusal.ts';
import { ServerSecrets } from './server-secrets.ts';
import { HEARTBEAT_MS, timeoutSecondsOf, type Session } from './session.ts';
import { Subscriptions } from './subscriptions.ts';
import { outcomeOf, readingOf } from './values.ts';

/** A timeout that suits quick calls is too short for a program to start in. */
const SHORTEST_STARTUP_SECONDS = 10;
/** Progress puts off the server's `timeoutSeconds`, but not past this. */
const PROGRESSING_SECONDS = 3600;
const INSTRUCTION_CHARS = 8000;
/** The most that a `Retry-After` holds back lists and reads. A call's wait is the kernel's to limit. */
const LONGEST_BACKOFF_MS = 300_000;
const INVALID_PARAMS: number = ProtocolErrorCode.InvalidParams;
const ABSENT = { ok: true, value: { version: 'absent' } } as const;

/** One configured MCP server, as a tool namespace. It connects when it is first used. */
export class McpToolServer implements ToolServer {
  readonly startupSeconds: number;
  private readonly vault: ServerSecrets;
  private readonly connection: Connection;
  private readonly subscriptions = new Subscriptions();
  private readonly logged = new Set<string>();
  /** As the server last listed them. */
  private tools = new Map<string, ListedTool>();
  private toolsAreCurrent = false;
  private changed?: () => void;
  private relisting?: NodeJS.Timeout;
  private backoff?: { readonly until: number; readonly fault: Fault };

  constructor(
    readonly namespace: string,
    private readonly settings: McpServerSettings,
    secrets: Secrets,
    private readonly log: Log,
  ) {
    this.vault = new ServerSecrets(secrets);
    this.startupSeconds = Math.max(timeoutSecondsOf(settings), SHORTEST_STARTUP_SECONDS);
    const listChanged = (): void => {
      this.toolsAreCurrent = false;
      this.changed?.();
    };
    const interrupted = (): void => {
      listChanged();
      this.subscriptions.markAllUnsure();
    };
    this.connection = new Connection(settings, this.vault, {
      listChanged,
      interrupted,
      ended: interrupted,
      listsDue: () => this.changed?.(),
      updated: (uri) => this.subscriptions.updated(uri),
      stderrLine: (line) =>
        log.info({ server: namespace, line }, 'An MCP server wrote to its standard error.'),
    });
  }

  describe(): Promise<Outcome<Offering>> {
    return this.attemptUnlessBusy(undefined, async (session) => {
      const instructions = cut(this.vault.hide(session.instructions?.trim() ?? ''), INSTRUCTION_CHARS);
      const capabilities = [...(await this.list(session)).values()].map(({ capability }, index) => ({
        ...capability,
        // A tool that the settings forbid to repeat is not read-only, whatever its server says.
        ...(!this.repeatable(capability.name) && { readOnly: undefined }),
        ...(index === 0 && instructions !== '' && { instructions }),
      }));
      return { ok: true, value: this.vault.hideIn({ capabilities, ...(await this.prefixes(session)) }) };
    });
  }

  /** A lost connection counts as a change, so the follower's next `describe` is what reconnects. */
  follow(changed: () => void): void {
    this.changed = changed;
  }

  /** The settings overrule the server's hints. A tool that it has not listed yet must not repeat. */
  repeatable(tool: string): boolean {
    const { repeatable = [], unrepeatable = [] } = this.settings;
    const name = this.nameOf(tool);
    if (unrepeatable.includes(name)) return false;
    return repeatable.includes(name) || (this.tools.get(tool)?.safeToRepeat ?? false);
  }

  attemptSeconds(): number {
    return Math.max(timeoutSecondsOf(this.settings), PROGRESSING_SECONDS);
  }

  call(tool: string, args: JsonObject, call: CallContext, confirm?: () => Promise<void>): Promise<Outcome> {
    const wasRepeatable = this.repeatable(tool);
    return this.attempt(call.signal, async (session) => {
      const known = this.toolsAreCurrent ? this.tools.get(tool) : undefined;
      const capability = (known ?? (await this.list(session)).get(tool))?.capability;
      if (!capability) return fault('TOOL_UNRESOLVED', `The MCP server no longer has ${tool}.`);
      // The worker has not claimed a call that it took to be repeatable. It claims the next attempt.
      if (wasRepeatable && !this.repeatable(tool)) throw new Error(`${tool} is no longer safe to repeat.`);
      const problems = validateArguments(schemaToCheck(capability), args);
      if (problems.length > 0) return invalid(tool, problems.join('; '));
      await confirm?.();
      return this.send(session, capability, args, call);
    });
  }

  subscribe(uri: string, listener: (hint: Hint) => void): Subscription {
    this.subscriptions.add(uri, listener);
    return {
      read: (signal) =>
        this.attemptUnlessBusy(signal, async (session) => {
          const result = await this.subscriptions.read(session, uri, signal);
          return result === undefined
            ? ABSENT
            : this.vault.readRedacted(result, (hidden) => readingOf(uri, hidden));
        }),
      end: () => this.subscriptions.remove(uri),
    };
  }

  close(): Promise<void> {
    clearTimeout(this.relisting);
    return this.connection.close();
  }

  /** Sends one call. Never rejects. */
  private async send(
    session: Session,
    capability: Capability,
    args: JsonObject,
    call: CallContext,
  ): Promise<Outcome> {
    const { name: tool, schema } = capability;
    const { runId, idempotencyKey, signal, trace } = call;
    const shared = Object.entries(call.context).filter(([key]) => this.settings.context?.includes(key));
    const context = this.settings.context && Object.fromEntries(shared);
    const _meta = { idempotencyKey, context, 'agent/run_id': runId, ...trace };
    const timeout = timeoutSecondsOf(this.settings) * 1000;
    try {
      const result = await session.callTool(
        { name: this.nameOf(tool), arguments: args, _meta },
        schema,
        // A server reports progress only to a client that asks for it.
        { signal, timeout, resetTimeoutOnProgress: true, onprogress: () => undefined },
      );
      return this.vault.readRedacted(result, (hidden) => outcomeOf(tool, hidden));
    } catch (error) {
      if (!(error instanceof Refusal)) return this.unavailable(error, provesNotRun(error));
      // The refusal may come of a change to the tool that was not announced.
      this.toolsAreCurrent = false;
      const message = this.vault.hide(error.message);
      return error.code === INVALID_PARAMS ? invalid(tool, message) : fault('MCP_TOOL_ERROR', message);
    }
  }

  /**
   * Whatever `work` throws is a transient fault of a call that was not sent. Rejects as soon as the signal
   * aborts, even while connecting.
   */
  private async attempt<T>(
    signal: AbortSignal | undefined,
    work: (session: Session) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    signal?.throwIfAborted();
    const outcome = this.connection
      .session()
      .then(work)
      .catch((error: unknown) => this.unavailable(error, true));
    return signal ? unlessAborted(outcome, signal) : outcome;
  }

  /** Lists and reads are repeated by timers that know nothing of `Retry-After`, so it is kept here. */
  private async attemptUnlessBusy<T>(
    signal: AbortSignal | undefined,
    work: (session: Session) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    if (this.backoff && performance.now() < this.backoff.until) return this.backoff.fault;
    const outcome = await this.attempt(signal, work);
    if (!outcome.ok && outcome.retryAfterMs)
      this.backoff = {
        until: performance.now() + Math.min(outcome.retryAfterMs, LONGEST_BACKOFF_MS),
        fault: outcome,
      };
    return outcome;
  }

  private unavailable(error: unknown, safeToRepeat: boolean): Fault {
    const message = this.vault.hide(`The MCP server ${this.namespace} failed: ${reasonOf(error)}`);
    const retryAfterMs = retryAfterOf(error);
    return {
      ...fault('MCP_UNAVAILABLE', message),
      retry: 'transient',
      ...(retryAfterMs !== undefined && { retryAfterMs }),
      ...(safeToRepeat && { safeToRepeat }),
    };
  }

  private async list(session: Session): Promise<Map<string, ListedTool>> {
    this.tools = await listTools(session, this.namespace, (tool) =>
      this.logOnce({ tool }, 'An MCP tool is malformed or needs MCP tasks, and is left out.'),
    );
    this.toolsAreCurrent = true;
    return this.tools;
  }

  private async prefixes(session: Session): Promise<Omit<Offering, 'capabilities'>> {
    if (this.settings.resources) return { prefixes: this.settings.resources };
    const failed: string[] = [];
    const prefixes = await listPrefixes(session, (method, error) => {
      failed.push(method);
      this.logOnce({ method }, 'An MCP server cannot list its resources.', { error: reasonOf(error) });
      clearTimeout(this.relisting);
      this.relisting = setTimeout(() => this.changed?.(), HEARTBEAT_MS).unref();
    });
    return failed.length > 0 ? { prefixes, prefixesArePartial: true } : { prefixes };
  }

  private logOnce(subject: object, message: string, details: object = {}): void {
    const key = JSON.stringify(subject);
    if (!this.logged.has(key))
      this.log.info(this.vault.hideIn({ server: this.namespace, ...subject, ...details }), message);
    this.logged.add(key);
  }

  private nameOf(tool: string): string {
    return tool.slice(this.namespace.length + 1);
  }
}

function invalid(tool: string, why: string): Outcome {
  return fault('TOOL_INVALID_ARGUMENTS', `Invalid arguments for ${tool}: ${why}`);
}

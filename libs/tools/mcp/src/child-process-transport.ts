import type { ChildProcessWithoutNullStreams, spawn as nodeSpawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { serializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
// @ts-expect-error -- The package has no types.
import crossSpawn from 'cross-spawn';
import { LineSplitter, MOST_MESSAGE_BYTES, parseExactMessage } from './exact-messages.ts';
import { NotSentError } from './not-sent.ts';
import { EXIT_GRACE_MS, HAS_PROCESS_GROUPS, ProcessTree } from './process-tree.ts';

/** Unlike Node's own, it also starts commands such as `npx` on Windows. */
const spawn = crossSpawn as typeof nodeSpawn;

interface ServerCommand {
  readonly command: string;
  readonly args?: readonly string[];
  readonly cwd?: string;
  /** Added to the few variables that a server inherits, such as `PATH` and `HOME`. */
  readonly env: Readonly<Record<string, string>>;
}

/** MCP's stdio transport. The SDK's has no option for how a line is parsed, and so rounds long numbers. */
export class ChildProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;

  private readonly lines = new LineSplitter(MOST_MESSAGE_BYTES);
  private child?: ChildProcessWithoutNullStreams;
  private tree?: ProcessTree;
  /** Resolves when the child has exited, and nothing holds its output open. */
  private exited?: Promise<void>;
  private closing?: Promise<void>;

  constructor(
    private readonly server: ServerCommand,
    private readonly onStderrLine: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    if (this.closing) throw new Error('The connection was closed.');
    const { command, args = [], cwd, env } = this.server;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      detached: HAS_PROCESS_GROUPS,
      windowsHide: true,
    });
    this.child = child;
    // Listening comes first, because a child that could not be started may have no streams.
    child.on('error', (error) => this.onerror?.(error));
    this.exited = new Promise((resolve) => child.once('close', () => resolve()));
    child.on('close', () => {
      void this.close();
      this.onclose?.();
    });
    if (child.pid !== undefined) this.tree = new ProcessTree(child.pid);
    await once(child, 'spawn');
    for (const pipe of [child.stdin, child.stdout]) pipe.on('error', (error) => this.onerror?.(error));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    createInterface(child.stderr).on('line', this.onStderrLine);
  }

  /** A write that fails is reported to `onerror`. The child's exit then fails the requests that wait. */
  async send(message: JSONRPCMessage): Promise<void> {
    const { child } = this;
    if (!child || this.closing) throw new NotSentError('The connection was closed.');
    await new Promise((written) => child.stdin.write(serializeMessage(message), written));
  }

  close(): Promise<void> {
    return (this.closing ??= this.endProcesses());
  }

  private async endProcesses(): Promise<void> {
    const { child, tree } = this;
    if (!child || !tree) return;
    child.stdin.end();
    await Promise.race([this.exited, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
    await tree.end();
    // A process that has left the group may still hold them, and would keep Pawl from exiting.
    child.stdout.destroy();
    child.stderr.destroy();
  }

  private receive(chunk: Buffer): void {
    try {
      for (const line of this.lines.split(chunk)) this.deliver(line);
    } catch (error) {
      this.onerror?.(error as Error);
      void this.close();
    }
  }

  /** Some servers print to their output, so a line that is no message does not end the connection. */
  private deliver(line: string): void {
    try {
      this.onmessage?.(parseExactMessage(line));
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }
}

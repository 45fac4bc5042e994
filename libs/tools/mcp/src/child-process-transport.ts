import type { ChildProcessWithoutNullStreams, spawn as nodeSpawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
// @ts-expect-error -- The package has no types.
import crossSpawn from 'cross-spawn';
import { LineSplitter, MOST_MESSAGE_BYTES, parseExactMessage } from './exact-messages.ts';

/** Unlike Node's own, it also starts commands such as `npx` on Windows. */
const spawn = crossSpawn as typeof nodeSpawn;

/** How long a server gets to exit after its input has ended, and again after SIGTERM. */
const EXIT_GRACE_MS = 2000;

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

  constructor(
    private readonly server: ServerCommand,
    private readonly onStderrLine: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const { command, args = [], cwd, env } = this.server;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      windowsHide: true,
    });
    this.child = child;
    // Listening comes first, because a child that could not be started may have no streams.
    child.on('error', (error) => this.onerror?.(error));
    child.on('close', () => {
      this.child = undefined;
      this.onclose?.();
    });
    await once(child, 'spawn');
    for (const pipe of [child.stdin, child.stdout]) pipe.on('error', (error) => this.onerror?.(error));
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    createInterface(child.stderr).on('line', this.onStderrLine);
  }

  /** A write that fails is reported to `onerror`. The child's exit then fails the requests that wait. */
  async send(message: JSONRPCMessage): Promise<void> {
    const { child } = this;
    if (!child) throw new Error('Not connected');
    await new Promise((written) => child.stdin.write(serializeMessage(message), written));
  }

  async close(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child?.pid === undefined) return;
    const closed = new Promise<boolean>((resolve) => child.once('close', () => resolve(true)));
    child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (await Promise.race([closed, sleep(EXIT_GRACE_MS, false, { ref: false })])) return;
      child.kill(signal);
    }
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

import { createHash, randomUUID } from 'node:crypto';
import { traceUnder, type JsonObject, type RunView, type Start, type TraceContext } from '@pawl/kernel';
import {
  allowsContext,
  ProgressApi,
  runNotFound,
  RunsApi,
  type BaseCore,
  type Progress,
} from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import canonical from 'safe-stable-stringify';
import {
  asStarter,
  hasRole,
  mayRead,
  requireRole,
  requireControl,
  type Ownership,
  type User,
} from '../access/user.ts';
import { userOf } from '../http/request-guard.ts';
import { traceOfRequest } from '../http/trace.ts';
import { GRACE_SECONDS, within } from '../http/waits.ts';
import { inputFor, type Offer } from './offer.ts';

/** A peer's request to start a run of an offered definition. */
export interface OfferRequest {
  readonly id: string;
  readonly values: JsonObject;
  /** Unchecked, like the rest: `RunsApi` checks the start that is made of it. */
  readonly context?: unknown;
  readonly conversationId?: string;
  readonly whenBusy?: unknown;
  /** Where the protocol has a place for it, this comes before the request's headers. */
  readonly trace?: TraceContext;
}

/** The sender of one A2A or MCP request, who may do with runs what the HTTP API would let them. */
export class Peer {
  readonly user: User;
  readonly runs: RunsApi;
  readonly progress: ProgressApi;

  constructor(
    readonly core: BaseCore,
    readonly reply: FastifyReply,
  ) {
    const user = userOf(reply.request);
    if (!user) throw new Error('A route that serves peers must name its roles.');
    this.user = user;
    this.runs = new RunsApi(core);
    this.progress = new ProgressApi(core);
  }

  /** The same for one user, context, offer and key on every replica, so that a request that is repeated starts nothing twice. */
  runId(protocol: 'a2a' | 'mcp', { kind, name }: Offer, key: string = randomUUID()): string {
    const { name: user, context } = this.user;
    const hash = createHash('sha256').update(JSON.stringify([user, kind, name, key]));
    if (context) hash.update(canonical(context));
    return `${protocol}-${hash.digest('hex').slice(0, 32)}`;
  }

  /** Gives the new run, or the run in progress that has taken its message. */
  async start(offer: Offer, { values, trace, whenBusy, ...fields }: OfferRequest): Promise<RunView> {
    requireRole(this.user, ['caller']);
    const request = {
      ...fields,
      ...(whenBusy !== undefined && { whenBusy }),
      type: offer.type,
      input: inputFor(offer, values),
    };
    const starter = {
      ...asStarter(this.user),
      trace: traceUnder(trace ?? traceOfRequest(this.reply.request)),
    };
    return (await this.runs.start(request, starter)).run;
  }

  mayRead(run: Ownership): boolean {
    return hasRole(this.user, 'caller', 'viewer') && mayRead(this.user, run);
  }

  /** The start of any run within their context, whether or not they may read it. */
  async find(id: string): Promise<Start> {
    const start = await this.within(GRACE_SECONDS, (until) => this.runs.expect(id, until));
    if (!allowsContext(this.user, start.context)) throw runNotFound(id);
    return start;
  }

  /** Throws `RUN_NOT_FOUND` also for a run that the user may not read, so that its existence stays hidden. */
  async findReadable(id: string): Promise<Start> {
    const start = await this.find(id);
    if (!this.mayRead(start)) throw runNotFound(id);
    return start;
  }

  async cancel(start: Start): Promise<RunView> {
    requireRole(this.user, ['caller']);
    requireControl(this.user, start);
    return this.runs.cancel(start.id, this.user.name);
  }

  /** The run once it has ended or `enough` holds, or as it is when the time is up. */
  wait(id: string, seconds: number, enough: (now: Progress) => boolean): Promise<Progress | undefined> {
    return this.within(seconds, async (until) => {
      for await (const now of this.progress.follow(id, until))
        if (now && (now.run.endedAt !== undefined || enough(now))) return now;
      return this.progress.get(id);
    });
  }

  private within<T>(seconds: number, work: (until: AbortSignal) => Promise<T>): Promise<T> {
    return within(seconds, { reply: this.reply, clock: this.core.clock }, work);
  }
}

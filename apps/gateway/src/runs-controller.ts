import { Controller, Res } from '@nestjs/common';
import type { Plan } from '@pawl/cmmn';
import { traceUnder, type HistoryEvent, type RunSummary, type RunView, type Start } from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { CasesApi, BaseCore, confinementOf, HistoryApi, runNotFound, RunsApi } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { listReadableRuns } from './access/readable-runs.ts';
import { asStarter, hasRole, mayRead, mayControl, requireControl, type User } from './access/user.ts';
import { LONGEST_WAIT_SECONDS, periodOf } from './contract/requests.ts';
import { EventStreams, wantsEventStream } from './http/event-stream.ts';
import { journalPieces, pagePieces } from './http/history-json.ts';
import { sendJsonPieces } from './http/json-pieces.ts';
import { Readers } from './http/readers.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';
import { traceOfRequest } from './http/trace.ts';
import { GRACE_SECONDS, within } from './http/waits.ts';

@Controller()
export class RunsController {
  private readonly runs: RunsApi;
  private readonly cases: CasesApi;

  constructor(
    private readonly core: BaseCore,
    private readonly streams: EventStreams,
    private readonly readers: Readers,
  ) {
    this.runs = new RunsApi(core);
    this.cases = new CasesApi(core);
  }

  @Route('startRun')
  async start(
    @Checked() { body, query, user }: CheckedRequest<'startRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    const starter = { ...asStarter(user), trace: traceUnder(traceOfRequest(reply.request)) };
    const { run, recorded } = await (query.wait > 0
      ? this.within(query.wait, reply, (until) => this.runs.start(body, starter, until))
      : this.runs.start(body, starter));
    void reply.status(recorded ? 200 : 202).header('location', `/v1/runs/${run.id}`);
    return run;
  }

  @Route('listRuns')
  list(@Checked() { query, user }: CheckedRequest<'listRuns'>): Promise<Page<RunSummary>> {
    return listReadableRuns(this.core, user, { ...query, ...periodOf(query) });
  }

  @Route('getRun')
  async get(
    @Checked() { params: { id }, query, user }: CheckedRequest<'getRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    await this.expect(id, user, reply);
    if (query.wait === 0) return this.runs.get(id);
    return this.within(query.wait, reply, (until) => this.runs.wait(id, until));
  }

  @Route('listRunEvents')
  async events(
    @Checked() { params: { id }, query, headers, user }: CheckedRequest<'listRunEvents'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    if (!wantsEventStream(reply.request)) {
      const page = pagePieces(this.eventsForPage(id, query, user, reply), query.limit);
      return sendJsonPieces(reply, this.readers.of(reply.raw), page);
    }
    await this.expect(id, user, reply);
    const after = headers['last-event-id'] ?? query.after;
    // An EventSource comes back whenever a stream ends, until it gets a 204.
    if (await this.runs.isOver(id, after)) return void reply.status(204).send();
    await this.streams.send(
      reply,
      (hungUp) => this.historyOf(id, reply).follow(after, hungUp),
      ({ seq }) => seq,
    );
  }

  @Route('followRunText')
  async text(
    @Checked() { params: { id }, user }: CheckedRequest<'followRunText'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.expect(id, user, reply);
    if (await this.runs.isOver(id, Infinity)) return void reply.status(204).send();
    await this.streams.send(reply, (hungUp) => this.runs.followText(id, hungUp));
  }

  @Route('cancelRun')
  async cancel(
    @Checked() { params: { id }, user }: CheckedRequest<'cancelRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    requireControl(user, await this.expect(id, user, reply));
    return this.runs.cancel(id, user.name);
  }

  @Route('retryRun')
  async retry(
    @Checked() { params, user }: CheckedRequest<'retryRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    await this.expect(params.id, user, reply);
    return this.runs.retry(params.id, user.name);
  }

  @Route('forkRun')
  async fork(
    @Checked() { params, body, user }: CheckedRequest<'forkRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    await this.expect(params.id, user, reply);
    const trace = traceOfRequest(reply.request);
    const run = await this.runs.fork(params.id, body, user.name, trace, confinementOf(user));
    void reply.header('location', `/v1/runs/${run.id}`);
    return run;
  }

  @Route('getRunJournal')
  async journal(
    @Checked() { params: { id }, user }: CheckedRequest<'getRunJournal'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.expect(id, user, reply);
    const journal = journalPieces(id, this.historyOf(id, reply).entries());
    await sendJsonPieces(reply, this.readers.of(reply.raw), journal);
  }

  @Route('getPlan')
  async plan(
    @Checked() { params: { id }, user }: CheckedRequest<'getPlan'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Plan> {
    const controls = mayControl(user, await this.expect(id, user, reply));
    const plan = await this.cases.plan(id, { groups: user.groups, admin: hasRole(user, 'admin') });
    return controls ? plan : { ...plan, items: plan.items.map((item) => ({ ...item, actions: [] })) };
  }

  @Route('commandCase')
  async command(
    @Checked() { params: { id }, body, user }: CheckedRequest<'commandCase'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Plan> {
    requireControl(user, await this.expect(id, user, reply), 'command');
    return this.cases.command(id, body, {
      by: user.name,
      groups: user.groups,
      admin: hasRole(user, 'admin'),
    });
  }

  /** A run that the user may not read is as good as unknown. */
  private async expect(id: string, user: User, reply: FastifyReply): Promise<Start> {
    const start = await this.within(GRACE_SECONDS, reply, (until) => this.runs.expect(id, until));
    if (!mayRead(user, start)) throw runNotFound(id);
    return start;
  }

  /** An early page of a long run is read from the front of its journal. */
  private async *eventsForPage(
    id: string,
    { after = 0, limit }: { after?: number; limit?: number },
    user: User,
    reply: FastifyReply,
  ): AsyncGenerator<HistoryEvent> {
    const history = this.historyOf(id, reply);
    const beginning = limit === undefined ? undefined : await history.beginning(after, limit + 1);
    if (beginning && mayRead(user, beginning.start)) yield* beginning.events;
    else {
      await this.expect(id, user, reply);
      yield* history.events(after);
    }
  }

  private historyOf(id: string, { raw }: FastifyReply): HistoryApi {
    return new HistoryApi(this.core, id, this.readers.of(raw));
  }

  private within<T>(
    seconds: number,
    reply: FastifyReply,
    work: (until: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return within(Math.min(seconds, LONGEST_WAIT_SECONDS), { reply, clock: this.core.clock }, work);
  }
}

import { Controller, Res } from '@nestjs/common';
import type { Clock, Page } from '@pawl/broker';
import type { HistoryEvent, RunSummary, RunView } from '@pawl/kernel';
import { Core, journalDocument, RunsApi, type JournalDocument } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { LONGEST_WAIT_SECONDS } from './contract/requests.ts';
import { sendEventStream, wantsEventStream } from './http/event-stream.ts';
import { within } from './http/patience.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

/** A start may be accepted a moment before it is recorded, so an unknown id is given this long. */
const GRACE_SECONDS = 2;

@Controller()
export class RunsController {
  private readonly runs: RunsApi;
  private readonly clock: Clock;

  constructor(core: Core) {
    this.runs = new RunsApi(core);
    this.clock = core.clock;
  }

  @Route('startRun')
  async start(
    @Checked() { body, query, user }: CheckedRequest<'startRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    const { run, recorded } = await (query.wait > 0
      ? this.within(query.wait, reply, (until) => this.runs.start(body, user.name, until))
      : this.runs.start(body, user.name));
    void reply.status(recorded ? 200 : 202).header('location', `/v1/runs/${run.id}`);
    return run;
  }

  @Route('listRuns')
  list(@Checked() { query }: CheckedRequest<'listRuns'>): Promise<Page<RunSummary>> {
    return this.runs.list({ ...query, since: timeOf(query.since), until: timeOf(query.until) });
  }

  @Route('getRun')
  async get(
    @Checked() { params: { id }, query }: CheckedRequest<'getRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    await this.expect(id, reply);
    if (query.wait === 0) return this.runs.get(id);
    return this.within(query.wait, reply, (until) => this.runs.wait(id, until));
  }

  @Route('listRunEvents')
  async events(
    @Checked() { params: { id }, query, headers }: CheckedRequest<'listRunEvents'>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.expect(id, reply);
    if (!wantsEventStream(reply.request)) {
      return void reply.send(pageOf(await this.runs.history(id, query.after), query.limit));
    }
    const after = headers['last-event-id'] ?? query.after;
    // An EventSource comes back whenever a stream ends, until it gets a 204.
    if (await this.runs.isOver(id, after)) return void reply.status(204).send();
    await sendEventStream({ reply, clock: this.clock }, (hungUp) => this.runs.follow(id, after, hungUp));
  }

  @Route('cancelRun')
  async cancel(
    @Checked() { params: { id }, user }: CheckedRequest<'cancelRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    await this.expect(id, reply);
    return this.runs.cancel(id, user.name);
  }

  @Route('retryRun')
  retry(@Checked() { params, user }: CheckedRequest<'retryRun'>): Promise<RunView> {
    return this.runs.retry(params.id, user.name);
  }

  @Route('forkRun')
  async fork(
    @Checked() { params, body, user }: CheckedRequest<'forkRun'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<RunView> {
    const run = await this.runs.fork(params.id, body, user.name);
    void reply.header('location', `/v1/runs/${run.id}`);
    return run;
  }

  @Route('getRunJournal')
  async journal(@Checked() { params: { id } }: CheckedRequest<'getRunJournal'>): Promise<JournalDocument> {
    return journalDocument(id, await this.runs.journal(id));
  }

  private expect(id: string, reply: FastifyReply): Promise<void> {
    return this.within(GRACE_SECONDS, reply, (until) => this.runs.expect(id, until));
  }

  private within<T>(
    seconds: number,
    reply: FastifyReply,
    work: (until: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return within(Math.min(seconds, LONGEST_WAIT_SECONDS), { reply, clock: this.clock }, work);
  }
}

function timeOf(iso: string | undefined): number | undefined {
  return iso === undefined ? undefined : Date.parse(iso);
}

function pageOf(events: HistoryEvent[], limit = Infinity): Page<HistoryEvent> {
  const last = events.length > limit ? events[limit - 1] : undefined;
  return { items: events.slice(0, limit), next: last ? String(last.seq) : null };
}

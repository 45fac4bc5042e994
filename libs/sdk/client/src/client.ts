import type { Capability } from '@pawl/kernel';
import { httpCases, type Cases } from './cases.ts';
import { Connection } from './connection.ts';
import { httpConversations, type Conversations } from './conversations.ts';
import { httpDeadLetters, type DeadLetters } from './dead-letters.ts';
import { httpDefinitions, type Definitions } from './definitions.ts';
import { requestErasure, type Erasure, type ErasureOptions, type ErasureRequest } from './erasures.ts';
import { settingsOf, type ClientOptions } from './options.ts';
import { httpPauses, type Pauses } from './pauses.ts';
import { HttpRuns, type Runs } from './runs.ts';
import { httpSchedules, type Schedules } from './schedules.ts';
import { httpTasks, type Tasks } from './tasks.ts';
import type {
  DefinitionFile,
  Fleet,
  Page,
  MessageRequest,
  Publication,
  Run,
  SignalRequest,
  StartRequest,
  UsageGroup,
  UsageQuery,
  User,
  WaitOptions,
} from './types.ts';

/** Talks to a gateway over HTTP. It holds nothing that needs closing. Methods throw a `PawlError`. */
export class PawlClient {
  readonly url: string;
  readonly tasks: Tasks;
  readonly cases: Cases;
  readonly conversations: Conversations;
  readonly definitions: Definitions;
  readonly schedules: Schedules;
  readonly deadLetters: DeadLetters;
  readonly pauses: Pauses;
  readonly #runs: HttpRuns;
  readonly #connection: Connection;

  constructor(options: ClientOptions = {}) {
    const settings = settingsOf(options);
    this.url = settings.url;
    this.#connection = new Connection(settings);
    this.#runs = new HttpRuns(this.#connection);
    this.tasks = httpTasks(this.#connection);
    this.cases = httpCases(this.#connection);
    this.conversations = httpConversations(this.#connection);
    this.definitions = httpDefinitions(this.#connection);
    this.schedules = httpSchedules(this.#connection);
    this.deadLetters = httpDeadLetters(this.#connection);
    this.pauses = httpPauses(this.#connection);
  }

  get runs(): Runs {
    return this.#runs;
  }

  /** Starts a run and resolves with it once it has ended. A run that failed is a result, not a throw. */
  run(start: StartRequest, options: WaitOptions = {}): Promise<Run> {
    return this.#runs.run(start, options);
  }

  /** Stores a definition and, unless `stage` is set, makes it current. The same content keeps its version. */
  publish({
    file,
    source,
    files,
    stage,
  }: DefinitionFile & { readonly stage?: boolean }): Promise<Publication> {
    return this.#connection.json('POST', '/v1/definitions', { body: { file, source, files, stage } });
  }

  /** Resolves with the ids of the runs that heard it. */
  async signal(signal: SignalRequest): Promise<string[]> {
    return (await this.#connection.json<{ runs: string[] }>('POST', '/v1/signals', { body: signal })).runs;
  }

  /** Resolves with the ids of the processes that were waiting for it. */
  async message(message: MessageRequest): Promise<string[]> {
    return (await this.#connection.json<{ runs: string[] }>('POST', '/v1/messages', { body: message })).runs;
  }

  /** Erases every run whose context has these members, each a search key or the tenant. */
  erase(request: ErasureRequest, options?: ErasureOptions): Promise<Erasure> {
    return requestErasure(this.#connection, 'POST', '/v1/erasures', { ...options, body: request });
  }

  /** Who the token belongs to. */
  me(): Promise<User> {
    return this.#connection.json('GET', '/v1/me');
  }

  /** What the runs of each tenant used and cost, or those of each value of a search key. */
  usage(query: UsageQuery = {}): Promise<Page<UsageGroup>> {
    return this.#connection.json('GET', '/v1/usage', { query });
  }

  /** The live processes, and what each queue holds. */
  fleet(): Promise<Fleet> {
    return this.#connection.json('GET', '/v1/fleet');
  }

  /** The registered tools, with their schemas. */
  async capabilities(): Promise<Capability[]> {
    return (await this.#connection.json<Page<Capability>>('GET', '/v1/capabilities')).items;
  }
}

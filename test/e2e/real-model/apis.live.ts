import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { loadConfig } from '@pawl/config';
import { replayJournal } from '@pawl/testing';
import { beforeAll, test } from 'vitest';
import { stringify } from 'yaml';
import { launch, SERVICES } from '../../../apps/cli/src/launch.ts';
import { serveModel } from './llama.fixture.ts';
import { startRecorder, type Recorded, type Recorder } from './recorder.fixture.ts';

// `npm run test:model -- apis`: the answers may be poor, but every request must be valid and every ending true.

const MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';
const CONTEXT_TOKENS = 1024;
/** How many agents run on each API. Five is one of each kind. */
const AGENTS = Number(process.env.PAWL_TEST_AGENTS ?? 50);
/** Only a run that is retried without end gets this far. */
const DEADLINE_SECONDS = 600;

const APIS = [
  { name: 'chat', path: '/v1/chat/completions', base: '/v1', fields: { provider: 'openai', api: 'chat' } },
  { name: 'responses', path: '/v1/responses', base: '/v1', fields: { provider: 'openai', api: 'responses' } },
  { name: 'messages', path: '/v1/messages', base: '', fields: { provider: 'anthropic' } },
];

const STATUS = {
  type: 'object',
  properties: { status: { type: 'string', enum: ['shipped', 'lost'] } },
  required: ['status'],
  additionalProperties: false,
};
const SCANS = 'The parcel was scanned at the depot and put on the next van. '.repeat(100);

/** So small a model calls a tool only by example. */
const using = (operation: string) => ({
  allowedToolNamespaces: [`orders:${operation}`],
  instruction: ['A-1', 'B-2']
    .map((order) => {
      const call = `{"name": "orders__${operation}", "arguments": {"order": "${order}"}}`;
      return `Where is order ${order}?\n<tool_call>[${call}]</tool_call>`;
    })
    .join('\n'),
});
const where = (order: string): string => `Where is order ${order}?`;

/** The agents of a kind differ only at the end of their prompts, so the server reads the rest from its cache. */
const KINDS = [
  { kind: 'tool', fields: using('find'), prompt: where },
  {
    kind: 'structured',
    fields: { instruction: 'You report on orders.', outputSchema: STATUS },
    prompt: (order: string) => `Order B-2 is lost.\n{"status": "lost"}\nOrder ${order} has shipped.`,
  },
  { kind: 'tool-and-structured', fields: { ...using('find'), outputSchema: STATUS }, prompt: where },
  // Reading the result once it is cut takes longest. With only two orders, the server has most of them cached.
  { kind: 'long-result', fields: using('trace'), prompt: (order: string) => where(`C-${order.at(-1)}`) },
  {
    kind: 'long-prompt',
    fields: { instruction: 'Be brief.' },
    prompt: (order: string) => SCANS + where(order),
  },
];

const OVERFLOW = /exceed_context_size_error|exceeds the available context size/;
const CUT_SHORT = /"(finish_reason|stop_reason|reason)":"(length|max_tokens|max_output_tokens)"/;
const MAX_TOKENS = 40;
/** On Responses, only the count shows that a turn was cut. */
const AT_THE_CAP = `"output_tokens":${MAX_TOKENS},`;

let pawl: PawlClient;
/** The runs that have called a tool. */
const callers = new Set<string>();

beforeAll(async () => {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-model-'));
  const operation = (result: string) => ({
    description: 'Finds an order.',
    input: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
    readOnly: true,
    run(_args: object, { runId }: { runId: string }): string {
      callers.add(runId);
      return result;
    },
  });
  const host = await launch({
    config: await loadConfig({}, folder),
    log: { info: () => undefined, warn: () => undefined, error: console.error },
    port: 0,
    services: SERVICES,
    connectors: [
      { namespace: 'orders', operations: { find: operation('It has shipped.'), trace: operation(SCANS) } },
    ],
  });
  await host.ready;
  pawl = new PawlClient({ url: host.url });
  return async () => {
    await host.stop(0);
    await rm(folder, { recursive: true });
  };
});

async function runAgent(
  api: (typeof APIS)[number],
  recorder: Recorder,
  { kind, fields, prompt }: (typeof KINDS)[number],
  n: number,
) {
  const name = `${api.name}-${kind}-${n}`;
  const { instruction, ...rest } = fields;
  const spec = {
    name,
    model: MODEL,
    baseURL: recorder.origin + api.base,
    maxTokens: MAX_TOKENS,
    maxIterations: 3,
    deadlineSeconds: DEADLINE_SECONDS,
    ...api.fields,
    ...rest,
  };
  await pawl.publish({ file: `${name}.md`, source: `---\n${stringify(spec)}---\n${instruction}\n` });
  const input = { agentRef: name, prompt: prompt(`C-${n}`) };
  const { id } = await pawl.runs.start({ type: 'agent:run', input });
  const { status, error, output } = await pawl.runs.wait(id);
  await replayJournal(await pawl.runs.journal(id));
  const events = await pawl.runs.events(id);
  return {
    name,
    kind,
    ending: error ? (error.reason ?? error.code) : status,
    error,
    output,
    compacted: events.some(({ type }) => type === 'agent.compacted'),
    calledTool: callers.has(id),
    exchanges: recorder.exchanges.splice(0),
  };
}

/** Whether what the server sent bears out how the run ended. */
function endedTruly({ ending, exchanges }: { ending: string; exchanges: Recorded[] }): boolean {
  const last = exchanges.at(-1);
  const turns = exchanges.filter(({ status }) => status === 200).length;
  switch (ending) {
    case 'completed':
      return last.status === 200;
    case 'context_too_long':
      return OVERFLOW.test(last.response);
    case 'truncated':
      return CUT_SHORT.test(last.response) || last.response.includes(AT_THE_CAP);
    case 'AGENT_MAX_ITERATIONS':
    case 'invalid_output':
      return last.status === 200 && turns > 1;
    default:
      return false;
  }
}

// Each API has a server of one thread to itself, which uses the cores better than one server of several threads.
test.concurrent.for(APIS)(
  `${AGENTS} agents end truly on $name, and only an overflow is refused`,
  async (api, { expect, onTestFinished }) => {
    const model = await serveModel(MODEL, CONTEXT_TOKENS);
    onTestFinished(() => model.stop());
    const recorder = await startRecorder(model.origin);
    onTestFinished(() => recorder.close());
    const runs: Awaited<ReturnType<typeof runAgent>>[] = [];
    for (const [first, kind] of KINDS.entries()) {
      for (let n = first; n < AGENTS; n += KINDS.length) runs.push(await runAgent(api, recorder, kind, n));
    }
    const exchanges = runs.flatMap((run) => run.exchanges);
    const ofKind = (kind: string) => runs.filter((run) => run.kind === kind);
    const tally: Record<string, number> = {};
    for (const { kind, ending } of runs) tally[`${kind}: ${ending}`] = (tally[`${kind}: ${ending}`] ?? 0) + 1;
    console.log(`${api.name}: ${exchanges.length} requests`, tally);

    const refused = exchanges.filter(
      ({ status, response }) => status !== 200 || /"error":\s*\{/.test(response),
    );
    expect.soft(refused.filter(({ response }) => !OVERFLOW.test(response))).toEqual([]);
    expect
      .soft(runs.filter((run) => !endedTruly(run)).map(({ name, error }) => ({ name, error })))
      .toEqual([]);
    expect.soft(new Set(exchanges.map(({ path }) => path))).toEqual(new Set([api.path]));

    // The checks above would also pass if the model never called a tool or filled its window.
    expect
      .soft(ofKind('tool').some(({ calledTool, ending }) => calledTool && ending === 'completed'))
      .toBe(true);
    expect.soft(ofKind('structured').some(({ output }) => output?.data?.status)).toBe(true);
    expect
      .soft(ofKind('long-result').some((run) => run.compacted && run.exchanges.at(-1).status === 200))
      .toBe(true);
    expect
      .soft(new Set(ofKind('long-prompt').map(({ ending }) => ending)))
      .toEqual(new Set(['context_too_long']));
  },
);

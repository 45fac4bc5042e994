import { stringify } from 'yaml';
import { drive } from '../../../kernel/src/run.fixture.ts';
import { agent } from './machine.ts';
import { setUpAgent } from './setup.ts';
import { parseSpec } from './spec/index.ts';

const DEFAULTS = { provider: 'openai', model: 'm', maxIterations: 5 };
export const tool = (name) => ({ name, description: '', schema: { type: 'object' } });

export function setUp(fields, capabilities = [tool('pay:send')], more = {}) {
  const { spec } = parseSpec(
    `---\n${stringify({ name: 'a', allowedToolNamespaces: ['pay'], ...fields })}---\n`,
    DEFAULTS,
  );
  const subAgents = new Map(spec.subAgents.map((ref) => [ref, undefined]));
  return setUpAgent('agent:run', spec, { inputs: {}, context: {}, capabilities, subAgents, ...more }).setup;
}

export const loop = (fields, start?) => drive(agent, { setup: setUp(fields), start });
const USAGE = { inputTokens: 90, outputTokens: 10 };
export const turn = (response, usage = USAGE) => ({
  ok: true,
  usage,
  value: { text: '', calls: [], raw: null, finishReason: 'stop', usage, ...response },
});
export const RESULT = { ok: true, value: 'sent' };
export const ending = (events) => events.at(-1).data.error?.code ?? events.at(-1).type;

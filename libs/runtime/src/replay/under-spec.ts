import { parseSpec, setUpAgent, type AgentEvent, type AgentSetup, type SpecDefaults } from '@pawl/agent';
import { OWN_CAPABILITIES, parseRef } from '@pawl/calls';
import type { DefinitionFile } from '@pawl/definitions';
import {
  grantOf,
  isAgentRun,
  PawlError,
  type Admitted,
  type Entry,
  type Event,
  type Input,
  type Start,
} from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';

export interface TrialSpec extends DefinitionFile {
  readonly defaults: SpecDefaults;
}

interface Beginning {
  readonly start: Start;
  readonly admission: Admitted<AgentSetup>;
}

const SUB_AGENT = 'agent:';

/**
 * The entries as if the run had been set up from this spec. Only the setup is replaced, so a replay shows
 * which decisions it would change. What a fork shares with a run of another version stays as it was.
 */
export function underSpec(entries: readonly Entry[], spec: TrialSpec): Entry[] {
  const last = entries.map(beginningOf).findLast(Boolean);
  if (!last) {
    throw new PawlError('INVALID_INPUT', 'The run failed before it had a spec, so there is none to replace.');
  }
  if (!isAgentRun(last.start.type)) {
    throw new PawlError(
      'INVALID_INPUT',
      `Only an agent's run replays under a spec, and this is a ${last.start.type}.`,
    );
  }
  return entries.map((entry) => {
    const beginning = beginningOf(entry);
    if (!beginning || beginning.admission.ref !== last.admission.ref) return entry;
    const setup = setUp(beginning, spec);
    return {
      at: entry.at,
      input: { ...beginning, admission: { ...beginning.admission, setup } },
      events: entry.events.map((event) => withSetup(event, setup)),
    };
  });
}

function beginningOf(entry: Entry): Beginning | undefined {
  const input = entry.input as Input;
  const sets = (input.type === 'start' || input.type === 'fork') && input.admission?.ok;
  return sets ? (input as Beginning) : undefined;
}

function setUp({ start, admission: { setup, context, ref } }: Beginning, trial: TrialSpec): AgentSetup {
  const { name, provider, model, maxIterations } = setup.spec;
  const parsed = parseSpec(trial.source, { provider, model, maxIterations, ...trial.defaults });
  if (!parsed.ok) {
    const problems = parsed.problems.map((problem) => formatProblem(trial.file, problem));
    throw new PawlError('INVALID_DEFINITION', problems.join('\n'));
  }

  // Events repeat the names, which decide nothing. In format version 1, a conversation's instruction took its first run's inputs.
  const instruction = start.conversationId === undefined ? parsed.spec.instruction : '';
  const spec = { ...parsed.spec, name, provider, model, fallbacks: setup.spec.fallbacks, instruction };
  const offered = setup.tools.filter((tool) => !OWN_CAPABILITIES.some((own) => own.name === tool.name));
  const subAgents = offered.filter((tool) => tool.name.startsWith(SUB_AGENT));
  try {
    return setUpAgent(start.type, spec, {
      inputs: start.input,
      context,
      ref,
      grant: grantOf(start),
      capabilities: offered.filter((tool) => !subAgents.includes(tool)),
      subAgents: new Map(subAgents.map((tool) => [tool.name.slice(SUB_AGENT.length), tool.description])),
      // The journal holds what was loaded, so a skill need not be published.
      findSkill: (wanted) =>
        setup.skills?.find((skill) => skill.name === parseRef(wanted)?.name) ?? { ref: wanted },
    }).setup;
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    const message = `${trial.file} does not fit the recorded inputs, context and tools: ${error.message}`;
    throw new PawlError('INVALID_DEFINITION', message);
  }
}

function withSetup(event: Event, setup: AgentSetup): Event {
  const { type, data } = event as AgentEvent;
  if (type === 'agent.started') return { type, data: setup };
  return type === 'agent.forked' ? { type, data: { ...data, setup } } : event;
}

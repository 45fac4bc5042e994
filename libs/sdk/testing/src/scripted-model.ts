import { cut, isJsonObject, PawlError } from '@pawl/kernel';
import type { Script, ScriptedModel, ScriptedRequest, ScriptedTurn } from './script.ts';
import { outcomeOf } from './turn.ts';

type Player = (request: ScriptedRequest) => ScriptedTurn | Promise<ScriptedTurn>;

const EXCERPT_CHARS = 300;

/**
 * A model that follows one script for all agents, or a script for each agent by its name. `summaries` is the script
 * for the requests that compactions make.
 */
export function scriptedModel(
  script: Script | Readonly<Record<string, Script>>,
  { summaries }: { readonly summaries?: Script } = {},
): ScriptedModel {
  const play = isJsonObject(script) ? playerByAgent(script) : player(script, 'The script');
  const requests: ScriptedRequest[] = [];
  return {
    requests,
    summarize: summaries && player(summaries, 'The script for summaries'),
    async respond(request) {
      requests.push(request);
      return play(request);
    },
  };
}

function playerByAgent(scripts: object): Player {
  const players = new Map(
    Object.entries(scripts).map(([agent, script]) => [agent, player(script, `The script for "${agent}"`)]),
  );
  return (request) => {
    const play = players.get(request.agent);
    if (!play) throw exhausted(`There is no script for "${request.agent}"`, request);
    return play(request);
  };
}

function player(script: unknown, title: string): Player {
  if (typeof script === 'function') return script as Player;
  if (!Array.isArray(script)) {
    throw new PawlError('INVALID_INPUT', `${title} must be a list of turns or a function.`);
  }
  const turns = [...(script as ScriptedTurn[])];
  // A mistake is reported at the line that made it, even in a turn that is never reached.
  turns.forEach((turn, index) => outcomeOf(turn, `${title}, at turn ${index + 1},`));

  let given = 0;
  return (request) => {
    const turn = turns[given++];
    if (!turn) throw exhausted(`${title} has no turn ${given}`, request);
    return turn;
  };
}

function exhausted(lack: string, { agent, messages }: ScriptedRequest): PawlError {
  const last = cut(JSON.stringify(messages.at(-1)), EXCERPT_CHARS);
  return new PawlError('SCRIPT_EXHAUSTED', `${lack}. Add what the model tells ${agent} after ${last}`);
}

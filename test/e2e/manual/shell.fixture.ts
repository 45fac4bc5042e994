import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { expect } from 'vitest';
import { createProgram } from '../../../apps/cli/src/program.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { ROOT } from './pages.fixture.ts';

/** Programs that are not Pawl's, so their options are not checked. `npm run test:deploy` uses the files that they name. */
const FOREIGN =
  'bench/isolated.sh cd docker export go ./go-worker helm kubectl mkdir mv nats-server node redis-server vitest'.split(
    ' ',
  );
const IN_CHECKOUT = /^(bench|deploy|e2e|examples|helm)\//;

/** The words of each command, without the variables before it. A line that is indented or closes a brace continues one. */
export function commandsIn(script) {
  const commands = [];
  for (const line of script.replaceAll('\\\n', '').split(/\n(?![ }])/)) {
    commands.push([]);
    const tokens = parse(line, (name) => `$${name}`);
    for (const [index, token] of tokens.entries()) {
      if (token.comment !== undefined || token.op === '>' || tokens[index - 1]?.op === '>') continue;
      if (token.op && token.op !== 'glob') commands.push([]);
      else if (commands.at(-1).length > 0 || !/^\w+=/.test(token))
        commands.at(-1).push(token.pattern ?? token);
    }
  }
  return commands.filter((words) => words.length > 0);
}

/** Goes through the real commands, options and parsers of values, and stops short of the action. */
function parsePawl(args) {
  const disarm = (command) => {
    command.configureOutput({ writeErr: () => undefined });
    if (command.commands.length === 0) command.action(() => undefined);
    command.commands.forEach(disarm);
    return command;
  };
  disarm(createProgram(manifest.version)).parse(args, { from: 'user' });
}

function checkCommand([program, ...args]) {
  if (program === 'npx') return checkCommand(args);
  if (program === 'pawl') return expect(() => parsePawl(args), args.join(' ')).not.toThrow();
  if (program === 'kubectl' && args.includes('--')) return checkCommand(args.slice(args.indexOf('--') + 1));

  for (const word of args) {
    if (IN_CHECKOUT.test(word)) expect(existsSync(join(ROOT, word)), word).toBe(true);
    if (word.endsWith('.tgz')) expect(word.replace('./', '')).toBe(`pawl-${manifest.version}.tgz`);
  }
  if (program !== 'npm') expect(FOREIGN).toContain(program);
  else if (!['ci', 'init', 'install', 'pack'].includes(args[0]))
    expect(Object.keys(manifest.scripts)).toContain(args[0] === 'run' ? args[1] : args[0]);
}

export function checkScript(script) {
  expect(commandsIn(script)).not.toEqual([]);
  commandsIn(script).forEach(checkCommand);
}

import type { SpecDefaults } from '@pawl/agent';
import { agentReader } from '@pawl/agent-descriptor';
import type { DefinitionFile } from '@pawl/descriptor';
import { checkWith, reads, type Definition } from './check.ts';

/** Like `checkDefinition`, but it loads the other machines only for a file that is not an agent's. */
export async function checkLazily(file: DefinitionFile, defaults: SpecDefaults): Promise<Definition> {
  if (reads(agentReader, file.file)) return checkWith(agentReader, file, defaults);
  return (await import('./check-any.ts')).checkDefinition(file, defaults);
}

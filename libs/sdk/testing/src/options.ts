import type { SpecDefaults } from '@pawl/agent';
import type { Connector } from '@pawl/connectors/define';
import type { DefinitionFile } from '@pawl/definitions';
import type { ScriptedModel } from './script.ts';

export interface TestPawlOptions {
  /** Answers for every provider. */
  readonly model: ScriptedModel;
  /** A `pawl.yaml` whose definitions, connectors, defaults, prices and `workflows` to start from. None is read otherwise. */
  readonly config?: string | URL;
  /** Files, folders or sources. Each replaces an earlier agent or workflow of the same name. */
  readonly definitions?: readonly (string | URL | DefinitionFile)[];
  /** Each replaces a configured or built-in connector of the same namespace. */
  readonly connectors?: readonly Connector[];
  /** Values for specs that leave them out, over those of `config`. */
  readonly defaults?: SpecDefaults;
  /** `agentRef` is for the nodes that name no agent, over that of `config`. */
  readonly workflows?: { readonly agentRef: string };
  /** Where the clock starts. By default, the real time. */
  readonly now?: Date;
}

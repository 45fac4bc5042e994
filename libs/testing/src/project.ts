import { specDefaultsSchema, type SpecDefaults } from '@pawl/agent';
import { loadConfig, readDefinitions } from '@pawl/config';
import { createToolbox, loadConnectors, type Toolbox } from '@pawl/connectors';
import type { Connector } from '@pawl/connectors/define';
import { checkDefinition, type Definition } from '@pawl/definition';
import type { Settings } from '@pawl/runtime';
import { z } from 'zod';
import { check } from './check.ts';
import { isPath, pathOf, pathSchema, sourceSchema } from './locations.ts';
import type { ScriptedModel } from './script.ts';

export interface TestPawlOptions {
  /** Answers for every provider. */
  readonly model: ScriptedModel;
  /** A `pawl.yaml` whose definitions, connectors, defaults, prices and `workflows` to start from. None is read otherwise. */
  readonly config?: string | URL;
  /** Files, folders or sources. Each replaces an earlier agent or workflow of the same name. */
  readonly definitions?: readonly (string | URL | { readonly file: string; readonly source: string })[];
  /** Each replaces a configured or built-in connector of the same namespace. */
  readonly connectors?: readonly Connector[];
  /** Values for specs that leave them out, over those of `config`. */
  readonly defaults?: SpecDefaults;
  /** `agentRef` is for the nodes that name no agent, over that of `config`. */
  readonly workflows?: { readonly agentRef: string };
  /** Where the clock starts. By default, the real time. */
  readonly now?: Date;
}

/** What a test runs: all of it read and checked. */
export interface Project {
  readonly definitions: readonly Definition[];
  readonly toolbox: Toolbox;
  readonly defaults: SpecDefaults;
  readonly workflows: { readonly agentRef?: string; readonly inlineTools: readonly string[] };
  readonly prices: Settings['prices'];
}

const NO_CONFIG = {
  definitions: [],
  connectors: [],
  http: { allow: [] },
  defaults: {},
  workflows: undefined,
  prices: undefined,
};

const optionsSchema = z.strictObject({
  model: z.object({ respond: z.function() }, 'expected what scriptedModel() returns'),
  config: pathSchema.optional(),
  definitions: z.array(sourceSchema).optional(),
  connectors: z.array(z.looseObject({}, 'expected a connector')).optional(),
  defaults: z.looseObject({}).optional(),
  workflows: z.strictObject({ agentRef: z.string() }).optional(),
  now: z.date().optional(),
});

/** No `PAWL_` variable is read, so a test cannot reach the servers of the shell that runs it. */
export async function loadProject(options: TestPawlOptions): Promise<Project> {
  check('The options of startTestPawl', optionsSchema, options);
  const config = options.config
    ? await loadConfig({ PAWL_CONFIG: pathOf(options.config) }, process.cwd())
    : NO_CONFIG;
  const defaults = check('The defaults', specDefaultsSchema, { ...config.defaults, ...options.defaults });

  const files = await readDefinitions(config.definitions);
  for (const given of options.definitions ?? []) {
    files.push(...(isPath(given) ? await readDefinitions([pathOf(given)]) : [given]));
  }

  const { connectors = [] } = options;
  const kept = (await loadConnectors(config)).filter(
    ({ namespace }) => !connectors.some((given) => given.namespace === namespace),
  );
  return {
    definitions: await Promise.all(files.map((file) => checkDefinition(file, defaults))),
    toolbox: createToolbox([...kept, ...connectors]),
    defaults,
    workflows: { inlineTools: [], ...config.workflows, ...options.workflows },
    prices: config.prices,
  };
}

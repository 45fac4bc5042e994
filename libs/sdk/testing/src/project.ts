import { specDefaultsSchema, type SpecDefaults } from '@pawl/agent';
import { loadConfig } from '@pawl/config';
import { createToolbox, loadConnectors, type Toolbox } from '@pawl/connectors';
import { checkDefinition, type Definition } from '@pawl/definitions';
import { loadApis, readDefinitionFiles } from '@pawl/project';
import type { Settings } from '@pawl/runtime';
import { z } from 'zod';
import { check } from './check.ts';
import { isPath, pathOf, pathSchema, sourceSchema } from './locations.ts';
import type { TestPawlOptions } from './options.ts';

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
  openapi: undefined,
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

  const files = await readDefinitionFiles(config.definitions, config);
  for (const given of options.definitions ?? []) {
    files.push(...(isPath(given) ? await readDefinitionFiles([pathOf(given)], config) : [given]));
  }

  const { connectors = [] } = options;
  const isKept = (namespace: string): boolean => !connectors.some((given) => given.namespace === namespace);
  const kept = [
    ...(await loadConnectors(config)).filter(({ namespace }) => isKept(namespace)),
    ...(await loadApis(config, isKept)).map(({ connector }) => connector),
  ];
  return {
    definitions: await Promise.all(files.map((file) => checkDefinition(file, defaults))),
    toolbox: createToolbox([...kept, ...connectors]),
    defaults,
    workflows: { inlineTools: [], ...config.workflows, ...options.workflows },
    prices: config.prices,
  };
}

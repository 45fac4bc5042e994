import { specDefaultsSchema } from '@pawl/agent';
import type { Journal } from '@pawl/client';
import { loadConfig, readDefinitions } from '@pawl/config';
import { PawlError } from '@pawl/kernel';
import { checkJournal, readJournal, replayJournal as replay, type TrialSpec } from '@pawl/runtime';
import { z } from 'zod';
import { check } from './check.ts';
import { isPath, pathOf, pathSchema, sourceSchema } from './locations.ts';
import type { TestPawlOptions } from './options.ts';

export interface ReplayOptions extends Pick<TestPawlOptions, 'defaults'> {
  /** The spec to put in the place of the recorded one: a file, a folder that holds one, or its source. */
  readonly spec?: string | URL | { readonly file: string; readonly source: string };
  /** A `pawl.yaml` whose `defaults` to start from. None is read otherwise. */
  readonly config?: string | URL;
}

const optionsSchema = z.strictObject({
  spec: sourceSchema.optional(),
  config: pathSchema.optional(),
  defaults: z.looseObject({}).optional(),
});

/**
 * Decides the inputs of a journal, or of an exported file, again. Nothing is called.
 * Rejects with `REPLAY_DIVERGED` at the first event that comes out differently.
 */
export async function replayJournal(
  journal: string | URL | Journal,
  options: ReplayOptions = {},
): Promise<{ runId: string; events: number }> {
  check('The options of replayJournal', optionsSchema, options);
  const document = isPath(journal) ? await readJournal(pathOf(journal)) : checkJournal(journal, 'The object');
  const { divergence, ...replayed } = replay(document, await trialSpec(options));
  if (divergence) throw new PawlError('REPLAY_DIVERGED', divergence.message);
  return replayed;
}

async function trialSpec({ spec, config, defaults }: ReplayOptions): Promise<TrialSpec | undefined> {
  if (spec === undefined) return undefined;
  const files = isPath(spec) ? await readDefinitions([pathOf(spec)]) : [spec];
  const [file, another] = files;
  if (!file || another)
    throw new PawlError('INVALID_INPUT', 'spec must be a file, or a folder with one spec.');
  const configured = config
    ? (await loadConfig({ PAWL_CONFIG: pathOf(config) }, process.cwd())).defaults
    : {};
  return { ...file, defaults: check('The defaults', specDefaultsSchema, { ...configured, ...defaults }) };
}

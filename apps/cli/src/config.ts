import type { Config } from '@pawl/config';

/** The parsers are imported here, so that commands which read no configuration, such as `--help`, start quickly. */
export async function loadConfig(env = process.env, folder = process.cwd()): Promise<Config> {
  return (await import('@pawl/config')).loadConfig(env, folder);
}

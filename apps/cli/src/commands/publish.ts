import { PawlError, sameJson, type Capability } from '@pawl/kernel';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { Connection } from '../connection/connection.ts';
import { defaultsAtTarget, loadNamed } from '../definitions.ts';
import { names } from '../names-option.ts';
import { sayNotices, storeFile } from '../publication.ts';
import { withOtherFiles } from '../show/other-files.ts';
import { print } from '../terminal/output.ts';

interface PublishOptions {
  readonly stage?: boolean;
  readonly tools?: boolean;
  readonly namespaces?: string[];
}

export function publish(program: Command): void {
  program
    .command('publish')
    .description('store definitions and make them current')
    .argument('[path...]', 'files or folders; by default the configured ones')
    .option('--stage', 'store them as drafts, and leave the current versions as they are')
    .option('--tools', 'also register the tools of the configured connectors, MCP servers and externalTools')
    .option('--namespaces <name...>', 'with --tools: only these', names)
    .action(async (paths: string[], { stage, tools, namespaces }: PublishOptions) => {
      if (namespaces && !tools) throw new PawlError('INVALID_INPUT', '--namespaces needs --tools.');
      const config = await loadConfig();
      const { loadDefinitions, describeTools } = await import('@pawl/project');
      const load = tools && paths.length === 0 ? loadDefinitions : loadNamed;
      const files = await load(
        paths.length > 0 ? paths : config.definitions,
        defaultsAtTarget(config),
        config,
      );
      const offerings = tools ? await describeTools(config, namespaces, sayNotices) : undefined;
      const modules = offerings && [
        (await import('../connection/announce-module.ts')).AnnounceModule.of(offerings),
      ];

      await Connection.during({ config, services: ['gateway'], modules, brief: true }, async (connection) => {
        if (offerings)
          await confirmRegistered(
            connection,
            [...offerings.values()].flatMap(({ capabilities }) => capabilities),
          );
        for (const file of files) {
          const ref = await storeFile(connection, file, { stage });
          print(`${stage ? 'staged' : 'published'} ${ref} from ${file.file}${withOtherFiles(file)}`);
          sayNotices(file.file, file.folder?.notices ?? []);
        }
      });
    });
}

/** Tools are registered in the store itself. Another process's gateway can only say whether they are. */
async function confirmRegistered(connection: Connection, tools: readonly Capability[]): Promise<void> {
  const registered = new Map(
    (await connection.use((pawl) => pawl.capabilities())).map((tool) => [tool.name, tool]),
  );
  const missing = tools.find(({ name, description, schema }) => {
    const known = registered.get(name);
    return known?.description !== description || !sameJson(known.schema, schema);
  });
  if (missing) {
    throw new PawlError(
      'INVALID_CONFIG',
      `Cannot register ${missing.name} through another process: --tools needs the store itself. ` +
        'Set PAWL_NATS_URL and PAWL_REDIS_URL instead of PAWL_URL, or stop the process that has the data folder.',
    );
  }
  for (const { name } of tools) print(`registered ${name}`);
}

import { basename } from 'node:path';
import type { PawlClient } from '@pawl/client';
import type { Config } from '@pawl/config';
import { messageOf, sameJson, type Json } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { checkFiles, readDefinitionFiles } from '@pawl/project';
import { watch } from 'chokidar';
import pLimit from 'p-limit';

/** An editor's save is several changes in a row. */
const SETTLE_MS = 100;

/** Keeps the current versions the same as the configured files, for as long as the process lives. */
export class Republisher {
  private readonly inTurn = pLimit(1);
  /** The content that each ref was last given. */
  private readonly published = new Map<string, Json>();
  /** A skill that is configured by its SKILL.md has its other files outside the configured paths. */
  private readonly watched = new Set<string>();
  private settling?: NodeJS.Timeout;

  constructor(
    private readonly config: Config,
    private readonly pawl: PawlClient,
    private readonly log: Log,
  ) {}

  /** Resolves once the files are watched, and their present content is current. */
  async start(): Promise<void> {
    const { definitions, connectors, file, openapi = {} } = this.config;
    const tools = [...connectors, ...Object.values(openapi).map(({ document }) => document)];
    await this.watchDefinitions(definitions);
    await this.watch(file === undefined ? tools : [file, ...tools], (changed) =>
      this.log.warn({ file: changed }, 'Only definitions are reloaded. Restart pawl dev to use this change.'),
    );
    await this.republish();
  }

  private watchDefinitions(paths: readonly string[]): Promise<void> {
    const added = paths.filter((path) => !this.watched.has(path));
    for (const path of added) this.watched.add(path);
    return this.watch(added, () => {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => void this.republish(), SETTLE_MS);
    });
  }

  private async watch(paths: readonly string[], changed: (path: string) => void): Promise<void> {
    if (paths.length === 0) return;
    const ignored = (path: string): boolean =>
      path === this.config.dataDir || (!paths.includes(path) && /^(\.|node_modules$)/.test(basename(path)));
    const watcher = watch([...paths], { ignored, ignoreInitial: true })
      .on('all', (_, path) => changed(path))
      .on('error', (error) => this.log.error({ error: messageOf(error) }, 'A file cannot be watched.'));
    await new Promise<void>((ready) => watcher.once('ready', ready));
  }

  private republish(): Promise<void> {
    return this.inTurn(() => this.publishChanges()).catch((error: unknown) =>
      this.log.error({}, messageOf(error)),
    );
  }

  /** A broken file keeps its last good version, and holds up no other. */
  private async publishChanges(): Promise<void> {
    const { definitions, defaults } = this.config;
    const { valid, problems } = await checkFiles(await readDefinitionFiles(definitions, this.config), [
      defaults,
    ]);
    const named = valid.filter(({ file }) => definitions.includes(file));
    await this.watchDefinitions(named.flatMap(({ folder }) => folder?.path ?? []));
    for (const problem of problems) this.log.error({}, problem);

    for (const { file, kind, ref, source, files, folder } of valid) {
      if (sameJson(this.published.get(`${kind}:${ref}`), { source, files })) continue;
      const { version, notices } = await this.pawl.publish({ file, source, files });
      this.published.set(`${kind}:${ref}`, { source, files });
      this.log.info({ file }, `published ${ref}@${version}`);
      for (const notice of [...notices, ...(folder?.notices ?? [])]) this.log.warn({ file }, notice);
    }
  }
}

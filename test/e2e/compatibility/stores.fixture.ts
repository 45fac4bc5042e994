import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { createProvider, type Provider } from '@pawl/providers';
import { newDatabase, rows } from '../postgres.fixture.ts';
import type { World } from '../world.fixture.ts';

const LARGEST_DUMP_BYTES = 2 ** 26;
/** A recording only grows older, and none of its runs may expire. */
const KEEP_FOR_EVER = { streams: { replicas: 1, retentionDays: 36_500 } };

export const readJson = (file: string) => JSON.parse(gunzipSync(readFileSync(file)).toString());
export const writeJson = (file: string, value: unknown): void =>
  writeFileSync(file, gzipSync(JSON.stringify(value), { level: 9 }));

/** Stops a world, and keeps its store as `<base>.tar.gz` or, from PostgreSQL, as `<base>.sql.gz`. */
export async function saveStore(world: World, base: string): Promise<void> {
  if (world.store !== 'dbos') {
    const anonymous = ['--owner=0', '--group=0', '--numeric-owner'];
    return world.withDataFolder((data: string) =>
      execFileSync('tar', [...anonymous, '-czf', `${base}.tar.gz`, '-C', data, '.']),
    );
  }
  await world.stop();
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', '--no-privileges', world.dbosUrl], {
    encoding: 'utf8',
    maxBuffer: LARGEST_DUMP_BYTES,
  });
  // Without the commands that only psql knows, any client can load it.
  writeFileSync(`${base}.sql.gz`, gzipSync(dump.replaceAll(/^\\(un)?restrict .*$/gm, ''), { level: 9 }));
}

/** Stops a world, and replaces its store. Gives the configuration with which to start it again. */
export async function restoreStore(world: World, base: string): Promise<object> {
  if (world.store === 'dbos') {
    await world.stop();
    const dbosUrl = await newDatabase();
    await rows(dbosUrl, gunzipSync(readFileSync(`${base}.sql.gz`)).toString());
    return { dbosUrl };
  }
  await world.withDataFolder((data: string) => {
    rmSync(data, { recursive: true });
    mkdirSync(data);
    execFileSync('tar', ['-xzf', `${base}.tar.gz`, '-C', data]);
  });
  return KEEP_FOR_EVER;
}

/** Leaves a restored mesh as if each run's writer had died between its append and its calls and timers. */
export async function dropDispatches(world: World): Promise<void> {
  const nats = await connect({ servers: world.nats.url });
  const { streams } = await jetstreamManager(nats);
  for (const name of ['PAWL_MODEL', 'PAWL_TOOL', 'PAWL_TIMERS']) await streams.purge(name);
  await nats.close();
}

/** The recorded specs name the port that the scripted provider had then. */
export function redirectedProvider(world: World): Provider {
  const provider = createProvider(process.env);
  return {
    generate: ({ target, ...request }, options) =>
      provider.generate(
        { ...request, target: { ...target, baseURL: world.provider.baseURL(target.provider) } },
        options,
      ),
  };
}

import { join } from 'node:path';
import Database from 'libsql';
import type { Deployment, Victim } from './deployment.ts';
import { Gateways } from './gateways.ts';
import { startOverHttp } from './http-entrance.ts';
import { PawlProcess } from './pawl-process.ts';
import { writeProject, type Site } from './site.ts';

const LEFTOVERS = `
  SELECT 'job ' || queue || ' ' || key FROM jobs
  UNION ALL SELECT 'timer ' || key FROM timers
  UNION ALL SELECT 'dead letter ' || label FROM dead_letters`;

/** Every service in one process, on a SQLite file. */
export async function startEmbedded(site: Site): Promise<Deployment> {
  await writeProject(site, 1);
  const pawl = await PawlProcess.start(site, 'all');
  const gateways = new Gateways([pawl.url]);
  const data = join(site.folder, '.pawl');
  return {
    roles: { pawl: [struckAtWork(pawl)] },
    folders: [data],
    gateways,
    entrances: [(id) => startOverHttp(gateways, id)],
    ready: () => pawl.ready(),
    stop: () => pawl.kill(),

    /** The process locks its file, so it has to step aside. */
    async leftovers() {
      await pawl.kill('SIGTERM');
      const rows = query(join(data, 'pawl.db'), LEFTOVERS);
      await pawl.restart();
      await pawl.ready();
      return rows;
    },
  };
}

/** Every fault strikes this one process, so without the wait most would find it still starting. */
function struckAtWork(pawl: PawlProcess): Victim {
  return {
    get name() {
      return pawl.name;
    },
    pause: () => pawl.pause(),
    resume: () => pawl.resume(),
    kill: () => pawl.kill(),
    async restart() {
      await pawl.restart();
      await pawl.ready();
    },
  };
}

/** libsql lets go of an attached file at once, but of its main one only at a garbage collection. */
function query(file: string, sql: string): string[] {
  const database = new Database(':memory:');
  database.prepare('ATTACH ? AS store').run(file);
  const rows = database.prepare(sql).raw().all() as string[][];
  database.exec('DETACH store');
  database.close();
  return rows.flat();
}

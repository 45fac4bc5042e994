import module from 'node:module';
import { fileURLToPath } from 'node:url';

/** Node 20 has no compile cache. */
const { enableCompileCache } = module as { enableCompileCache?: (folder: string) => unknown };

/**
 * Lets Node reuse what it compiled at an earlier start. The cache is code, so it stays inside the package:
 * in Node's default folder, which is temporary and shared, another user could replace it.
 * Where the package is read-only, Node goes on without a cache.
 */
export function cacheCompiledCode(): void {
  enableCompileCache?.(fileURLToPath(new URL('../../node_modules/.cache/pawl-compiled', import.meta.url)));
}

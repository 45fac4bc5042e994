import { resolve } from 'node:path';
import { defineConfig, normalizePath } from 'vite';

const LIBS = normalizePath(resolve(import.meta.dirname, '../../libs'));

export default defineConfig({
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'THIRD-PARTY-LICENSES.txt' },
    rolldownOptions: {
      // The console folds a machine's events, and needs none of the parsers and validators beside that.
      treeshake: { moduleSideEffects: (id) => !normalizePath(id).startsWith(LIBS) },
      // "use client" speaks to server rendering, of which there is none.
      onwarn: (log, warn) => log.code === 'MODULE_LEVEL_DIRECTIVE' || warn(log),
    },
  },
});

import { defineConfig } from 'tsdown';
import manifest from './package.json' with { type: 'json' };

const base = {
  platform: 'node',
  fixedExtension: false,
  tsconfig: 'tsconfig.json',
  logLevel: 'warn',
  checks: { pluginTimings: false },
  // Only Pawl's own code is bundled. The build fails if it imports a package that is not in `dependencies`.
  deps: { onlyBundle: [] },
  // Importing one name from a library's index must not load the packages that its other modules need.
  treeshake: { moduleSideEffects: (id) => id === 'reflect-metadata' },
};

export default defineConfig([
  {
    ...base,
    entry: { main: 'apps/cli/src/main.ts' },
    outDir: 'dist/cli',
    dts: false,
    define: { PAWL_VERSION: JSON.stringify(manifest.version) },
    copy: [{ from: 'examples/refund/**', to: 'dist/cli/examples', flatten: false }],
    outputOptions: {
      // Nest reads the names of classes, which the bundler would otherwise change where two are the same.
      keepNames: true,
      // In the source, ESLint would rewrite this line, and so compile the whole repository a second time.
      banner: ({ isEntry }) => (isEntry ? '#!/usr/bin/env node' : ''),
    },
  },
  {
    ...base,
    entry: {
      index: 'libs/sdk/client/src/index.ts',
      testing: 'libs/sdk/testing/src/index.ts',
      dbos: 'libs/sdk/dbos/src/index.ts',
      nest: 'libs/sdk/nest/src/index.ts',
    },
    outDir: 'dist/lib',
    dts: true,
  },
]);

import { defineConfig } from 'tsdown';

const FOLDERS = {
  chaos: 'test/chaos',
  simulation: 'test/simulation',
  'local-mesh': 'test/support/local-mesh',
  'list-bench': 'bench/lists',
};

/** The programs that try Pawl out. None is part of the package. `--filter` chooses one by its name. */
export default defineConfig(
  Object.entries(FOLDERS).map(([name, folder]) => ({
    name,
    entry: `${folder}/src/main.ts`,
    outDir: `${folder}/dist`,
    platform: 'node',
    fixedExtension: false,
    tsconfig: 'tsconfig.json',
    logLevel: 'warn',
    dts: false,
    deps: { onlyBundle: false, neverBundle: ['playwright-core', 'oidc-provider'] },
  })),
);

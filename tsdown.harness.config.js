import { defineConfig } from 'tsdown';

/** The programs that try Pawl out. None is part of the package. `--filter` chooses one by its name. */
export default defineConfig(
  ['chaos', 'list-bench', 'local-mesh', 'simulation'].map((name) => ({
    name,
    entry: `apps/${name}/src/main.ts`,
    outDir: `apps/${name}/dist`,
    platform: 'node',
    fixedExtension: false,
    tsconfig: 'tsconfig.json',
    logLevel: 'warn',
    dts: false,
    deps: { onlyBundle: false, neverBundle: ['libsql', 'playwright-core', 'oidc-provider'] },
  })),
);

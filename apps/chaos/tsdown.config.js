import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: 'src/main.ts',
  platform: 'node',
  fixedExtension: false,
  tsconfig: '../../tsconfig.json',
  logLevel: 'warn',
  dts: false,
  deps: { onlyBundle: false, neverBundle: ['libsql', 'playwright-core', 'oidc-provider'] },
});

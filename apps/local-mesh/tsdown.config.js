import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: 'src/main.ts',
  platform: 'node',
  fixedExtension: false,
  tsconfig: '../../tsconfig.json',
  logLevel: 'warn',
  dts: false,
  deps: { onlyBundle: false, neverBundle: ['playwright-core', 'oidc-provider'] },
});

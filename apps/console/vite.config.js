import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'THIRD-PARTY-LICENSES.txt' },
    // "use client" speaks to server rendering, of which there is none.
    rolldownOptions: { onwarn: (log, warn) => log.code === 'MODULE_LEVEL_DIRECTIVE' || warn(log) },
  },
});

import { resolve } from 'node:path';
import license from 'rollup-plugin-license';
import { defineConfig } from 'tsdown';
import manifest from './package.json' with { type: 'json' };

/** The one dependency that is installed beside the bundle, because it holds a native binary. */
const NATIVE = 'libsql';

const CONVENTIONS = '@opentelemetry/semantic-conventions';

/** What Nest and its Fastify adapter load only for features that Pawl does not use. */
const OPTIONAL_PEERS = [
  /^@nestjs\/(platform-express|websockets)/,
  /^@fastify\/(multipart|static|view)$/,
  /^class-(transformer|validator)$/,
  /^(amqp-connection-manager|amqplib|file-type|kafkajs|mqtt)$/,
];

/** A NestJS caller brings its own copies, and injection works only with those. */
const CALLERS_OWN = [/^@nestjs\//, /^rxjs($|\/)/];

/** An application and Pawl must share one DBOS. The others are what `pg` loads only on request. */
const DBOS = ['@dbos-inc/dbos-sdk', 'pg-native', 'cloudflare:sockets'];

const base = {
  platform: 'node',
  fixedExtension: false,
  tsconfig: 'tsconfig.json',
  logLevel: 'warn',
  checks: { pluginTimings: false },
};

/** A bundle holds other people's code, so their licences go beside it. */
const into = (outDir) => ({
  outDir,
  plugins: [license({ thirdParty: { output: resolve(outDir, 'THIRD-PARTY-LICENSES.txt') } })],
});

export default defineConfig([
  {
    ...base,
    entry: { main: 'apps/cli/src/main.ts' },
    ...into('dist/cli'),
    dts: false,
    define: { PAWL_VERSION: JSON.stringify(manifest.version) },
    copy: [{ from: 'examples/refund/**', to: 'dist/cli/examples', flatten: false }],
    // The CommonJS build of this package uses the same local names as the bundler, and breaks when bundled.
    alias: { [CONVENTIONS]: resolve('node_modules', CONVENTIONS, 'dist/index.mjs') },
    deps: {
      neverBundle: [NATIVE, ...DBOS, ...OPTIONAL_PEERS],
      // A peer of the package for the sake of pawl/nest. The command needs its own copy.
      alwaysBundle: [/^@nestjs\/microservices/],
      onlyBundle: false,
    },
    outputOptions: {
      // Libraries read the names of classes, which the bundler would otherwise change where two are the same.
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
    ...into('dist/lib'),
    dts: true,
    deps: { neverBundle: [NATIVE, ...DBOS, ...CALLERS_OWN], onlyBundle: false },
  },
]);

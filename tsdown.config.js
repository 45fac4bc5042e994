import { existsSync } from 'node:fs';
import { defineConfig } from 'tsdown';

/** The one dependency that is installed beside the bundle, because it holds a native binary. */
const NATIVE = 'libsql';

/** What Nest and Fastify's adapter load only for features that Pawl does not use. */
const OPTIONAL_PEERS = [
  /^@nestjs\/(platform-express|websockets)/,
  /^@fastify\/(multipart|static|view)$/,
  /^@grpc\//,
  /^class-(transformer|validator)$/,
  /^(amqp-connection-manager|amqplib|file-type|kafkajs|mqtt)$/,
];

/** A NestJS caller brings its own copies, and injection works only with those. */
const CALLERS_OWN = [/^@nestjs\//, /^rxjs($|\/)/];

const base = { platform: 'node', fixedExtension: false, tsconfig: 'tsconfig.json', logLevel: 'warn' };

export default defineConfig(
  [
    {
      ...base,
      entry: { main: 'apps/cli/src/main.ts' },
      outDir: 'dist/cli',
      dts: false,
      deps: { neverBundle: [NATIVE, ...OPTIONAL_PEERS], onlyBundle: false },
      // Nest tells its providers apart by their classes' names.
      outputOptions: { keepNames: true },
    },
    {
      ...base,
      entry: Object.fromEntries(
        Object.entries({
          index: 'libs/client/src/index.ts',
          testing: 'libs/testing/src/index.ts',
          nest: 'libs/nest/src/index.ts',
        }).filter(([, file]) => existsSync(file)),
      ),
      outDir: 'dist/lib',
      dts: true,
      deps: { neverBundle: [NATIVE, ...CALLERS_OWN], onlyBundle: false },
    },
  ].filter(({ entry }) => Object.keys(entry).length > 0),
);

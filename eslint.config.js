import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

const SOURCE = ['{apps,libs,test,bench/lists}/**/src/**/*.{ts,tsx}'];
const TESTS = ['**/*.test.ts', '**/*.fixture.ts', 'test/e2e/**/*.ts'];
const MACHINES = [
  'libs/{kernel,expressions,schema}/src/**/*.ts',
  'libs/machines/{agent,workflow,bpmn,cmmn,calls,model-elements}/src/**/*.ts',
];

/** Each layer and the layers that it may import. docs/architecture.md says what they hold. */
const LAYERS = {
  pure: ['pure'],
  contract: ['pure', 'contract'],
  adapter: ['pure', 'contract'],
  core: ['pure', 'contract', 'core'],
  edge: ['pure', 'contract', 'core', 'adapter', 'edge'],
  service: ['pure', 'contract', 'core', 'edge'],
  app: ['pure', 'contract', 'core', 'edge', 'service'],
  browser: ['pure', 'core'],
  harness: ['pure', 'contract', 'harness'],
  bench: ['pure', 'contract', 'core', 'adapter', 'harness'],
  proof: ['pure', 'contract', 'core', 'harness'],
};
const FREE_OF_NEST = ['pure', 'contract', 'adapter', 'core'];

/** The only packages that a machine may import. Each computes and does nothing else. */
const PURE_PACKAGES = [
  '@pawl/',
  'zod',
  'yaml',
  'ajv',
  're2js',
  '@eslint-community/regexpp',
  '@marcbachmann/cel-js',
  'fastest-levenshtein',
  '@humanwhocodes/momoa',
  'lossless-json',
  'feelin',
  'bignumber.js',
  'temporal-polyfill',
];
const IMPURE = 'A machine is pure: time, ids and results arrive in its inputs, and effects leave as events.';

export default defineConfig(
  { ignores: ['**/dist', '.nx', '.pawl', '**/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['examples/*/web/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: TESTS, extends: [ts.configs.recommended] },
  {
    files: SOURCE,
    ignores: TESTS,
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { '@nx': nx },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, varsIgnorePattern: '^_$' }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          // Nx takes the package's own manifest for a project.
          allow: ['pawl/package.json'],
          checkDynamicDependenciesExceptions: ['@pawl/*'],
          depConstraints: Object.entries(LAYERS).map(([layer, below]) => ({
            sourceTag: `layer:${layer}`,
            onlyDependOnLibsWithTags: below.map((name) => `layer:${name}`),
            bannedExternalImports: FREE_OF_NEST.includes(layer) ? ['@nestjs/*'] : [],
          })),
        },
      ],
    },
  },
  {
    files: ['apps/console/src/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [hooks.configs.flat.recommended],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(node:|@pawl/(?!(kernel|schema|workflow)$))',
              allowTypeImports: true,
              message: 'The console runs in a browser.',
            },
          ],
        },
      ],
    },
  },
  {
    files: MACHINES,
    ignores: TESTS,
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: `^(?!\\.|${PURE_PACKAGES.join('|')})`, message: IMPURE }] },
      ],
      'no-restricted-globals': [
        'error',
        ...[...Object.keys(globals.node), 'globalThis', 'Promise']
          .filter((name) => !['URL', 'atob', 'structuredClone', 'TextDecoder', 'TextEncoder'].includes(name))
          .map((name) => ({ name, message: IMPURE })),
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: IMPURE },
        { object: 'Math', property: 'random', message: IMPURE },
      ],
      'no-restricted-syntax': [
        'error',
        ...[
          "NewExpression[callee.name='Date'][arguments.length=0]",
          "CallExpression[callee.name='Date']",
          ':function[async=true]',
          'ImportExpression',
        ].map((selector) => ({ selector, message: IMPURE })),
      ],
    },
  },
);

import { execFileSync } from 'node:child_process';
import { ESLint } from 'eslint';
import { beforeAll, expect, test } from 'vitest';

const eslint = new ESLint();
const rulesBrokenBy = async (code, filePath) =>
  (await eslint.lintText(code, { filePath }))[0].messages.map(({ ruleId }) => ruleId);

// The boundary rule reads Nx's project graph, and does nothing without one.
beforeAll(() => void execFileSync('npx', ['nx', 'show', 'projects']));

test.each([
  ["export { readFileSync } from 'node:fs';", 'no-restricted-imports'],
  ["export { Injectable } from '@nestjs/common';", 'no-restricted-imports'],
  ['export const now = Date.now();', 'no-restricted-properties'],
  ['export const now = new Date();', 'no-restricted-syntax'],
  ['export const luck = Math.random();', 'no-restricted-properties'],
  ['export const id = crypto.randomUUID();', 'no-restricted-globals'],
  ['export const timer = setTimeout(() => 0, 1);', 'no-restricted-globals'],
  ['export const key = process.env.KEY;', 'no-restricted-globals'],
  ["export { systemClock } from '@pawl/ports';", '@nx/enforce-module-boundaries'],
])('a machine may not say: %s', async (code, rule) => {
  expect(await rulesBrokenBy(code, 'libs/machines/agent/src/machine.ts')).toContain(rule);
});

test.each(["export { openSqlite } from '@pawl/sqlite';", "export { Injectable } from '@nestjs/common';"])(
  'the services may not say: %s',
  async (code) => {
    expect(await rulesBrokenBy(code, 'libs/runtime/src/core.ts')).toContain('@nx/enforce-module-boundaries');
  },
);

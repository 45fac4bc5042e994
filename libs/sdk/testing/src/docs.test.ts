import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test('the page on testing shows the example that runs here', () => {
  const example = read('example.test.ts').replace("'@pawl/testing'", "'pawl/testing'");
  expect(read('../../../../docs/testing.md')).toContain(`\`\`\`ts\n${example}\`\`\``);
});

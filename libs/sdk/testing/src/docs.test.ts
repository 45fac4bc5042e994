import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test.each(['example.test.ts', 'conversation-example.test.ts'])(
  'the page on testing shows %s, which runs here',
  (file) => {
    const example = read(file).replace("'@pawl/testing'", "'pawl/testing'");
    expect(read('../../../../docs/testing.md')).toContain(`\`\`\`ts\n${example}\`\`\``);
  },
);

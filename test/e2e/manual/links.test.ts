import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Slugger from 'github-slugger';
import { expect, test } from 'vitest';
import { PAGES, ROOT, tokensOf } from './pages.fixture.ts';

function linksOf(page) {
  return [...tokensOf(page, 'link'), ...tokensOf(page, 'image')]
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, href, anchor, file: path ? join(dirname(page), path) : page };
    });
}

function anchorsOf(page) {
  const slugger = new Slugger();
  return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
}

test('every relative link leads to a file, and to a heading that it has', () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

test('the index lists every page of the manual', () => {
  const listed = linksOf('docs/README.md').map(({ file }) => file);
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual(['README.md', 'docs/README.md']);
});

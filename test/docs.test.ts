// Holds the manual's lists and links against the code. test/cli/reference.test.ts and test/server/manifest.test.ts do
// the same for commands, flags and settings.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { allKinds } from '../src/app/catalog.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);

test.each([
  ['azure', 'azure'],
  ['gcp', 'gke', 'gke-load-balancers'],
  ['aws', 'aws'],
  ['kubernetes', 'lifecycle'],
])('the page of %s has each of its kinds', (side, ...pages) => {
  const kinds = allKinds().filter((kind) => kind.side === side);
  const text = pages.map((page) => read(`docs/${page}.md`)).join() + (side === 'kubernetes' ? read('docs/gke.md') : '');
  expect(kinds.length).toBeGreaterThan(0);
  expect(kinds.map(({ name }) => name).filter((name) => !text.includes(`\`${name}\``))).toEqual([]);
});

test('every kind that a page gives to --kind exists', () => {
  const names = allKinds().map(({ name }) => name);
  const given = PAGES.flatMap((page) => matches(read(page), /--kind ([a-z][a-z-]+)/g));
  expect(given.length).toBeGreaterThan(0);
  expect(given.filter((name) => !names.includes(name))).toEqual([]);
});

test('every path of the repository that a page names exists', () => {
  const paths = PAGES.flatMap((page) => matches(read(page), /`((?:src|test|webview|scripts|deploy)\/[\w./-]*\w)`/g));
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test('the code map has every folder of the source', () => {
  const map = read('docs/architecture.md');
  expect(readdirSync(join(ROOT, 'src')).filter((folder) => !map.includes(`\`src/${folder}`))).toEqual([]);
});

test('every link leads to a file and a heading, and the README to every page', () => {
  const anchorsOf = (path: string) =>
    matches(read(path), /^#+ (.*)/gm).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    matches(read(page), /\]\((?!https?:)([^)]+)\)/g).flatMap((link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page}`))).toEqual([]);
});

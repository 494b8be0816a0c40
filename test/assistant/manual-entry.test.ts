import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { manualEntry } from '../../src/common/manual-entry.ts';

const TEXT = `# Findings

An introduction.

## drain

See [the next](#drain-blocked), [repairs](lifecycle.md#repairs) and [the fix](https://example.com/1807).

## drain-blocked

A pod holds it.
`;
const entryOf = (heading: string, text = TEXT) => manualEntry({ name: 'findings.md', text }, heading);

it('gives one entry alone, with links that still lead where they did', () => {
  expect(entryOf('drain')).toBe(`# drain

See [the next](../findings.md#drain-blocked), [repairs](../lifecycle.md#repairs) and [the fix](https://example.com/1807).

---

From [Findings](../findings.md).
`);
});

it('matches a whole heading, whatever the line ends', () => {
  expect(entryOf('drain-blocked', TEXT.replaceAll('\n', '\r\n'))).toMatch(/^# drain-blocked\s+A pod holds it\.\s+---/);
  expect(entryOf('drain-b')).toBeUndefined();
});

it.each(['findings.md', 'assistant.md'])('gives each code of %s a text whose links exist', (name) => {
  const text = readFileSync(join('docs', name), 'utf8');
  const codes = text.match(/(?<=^#+ )[a-z-]+$/gm) ?? [];
  expect(codes.length).toBeGreaterThan(5);
  for (const code of codes) {
    const entry = manualEntry({ name, text }, code) ?? '';
    expect(entry).toMatch(new RegExp(`^# ${code}\\n\\n\\S.{40}`));
    const links = entry.match(/(?<=]\()\.\.\/[^)#]+/g) ?? [];
    expect(links.filter((link) => !existsSync(join('docs', 'entry', link)))).toEqual([]);
  }
});

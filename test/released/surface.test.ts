import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { startDemo } from '../../src/sandbox/demo.ts';
import { commandLine } from '../cli/support.ts';
import { surfaceOf, type Surface } from './surface.ts';

const FIXTURES = new URL('../fixtures/released/', import.meta.url);

test('every flag, JSON field, CSV column, exit code, command id and setting of a release is still there', async ({
  onTestFinished,
}) => {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  const now = await surfaceOf(
    commandLine(demo.env).run,
    fileURLToPath(new URL('../../package.json', import.meta.url)),
    demo,
  );

  expect(readdirSync(FIXTURES)).toContain('d3f1360.json');
  for (const release of readdirSync(FIXTURES)) {
    const { csv, ...lists }: Surface = JSON.parse(readFileSync(new URL(release, FIXTURES), 'utf8'));
    for (const [name, released] of Object.entries(lists)) {
      const lost = released.filter((each) => !now[name as keyof typeof lists].includes(each));
      expect.soft(lost, `${name} of ${release}`).toEqual([]);
    }
    // Scripts also read columns by position, so new ones come last.
    for (const [command, header] of Object.entries(csv)) {
      expect.soft(`${now.csv[command]},`.slice(0, header.length + 1), `${command} of ${release}`).toBe(`${header},`);
    }
  }
});

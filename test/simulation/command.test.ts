import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('npm run simulate bundles its worker and runs schedules in it', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/simulate.ts', '3']);
  expect(stdout).toContain('Seeds 1 to 3 in');
});

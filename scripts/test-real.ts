// Runs the suites that need real components. Arguments filter the files: npm run test:real -- contract
import { spawnSync } from 'node:child_process';
import { startVitest } from 'vitest/node';
import { tool, TOOLS } from '../test/real/support/tools.ts';

async function main(): Promise<void> {
  for (const name of TOOLS) await tool(name);

  // Through a shell, because npm is a batch file on Windows.
  if (spawnSync('npm run --silent package', { shell: true, stdio: 'inherit' }).status !== 0) {
    throw new Error('npm run package failed.');
  }

  const options = { config: 'vitest.real.config.js', watch: false, allowOnly: false };
  const vitest = await startVitest('test', process.argv.slice(2), options);
  const tests = vitest.state.getTestModules().flatMap((module) => [...module.children.allTests()]);
  await vitest.close();

  if (tests.length === 0) throw new Error('No real test ran.');
  const notRun = tests.filter((test) => ['skipped', 'pending'].includes(test.result().state));
  if (notRun.length > 0) {
    throw new Error(
      `Every real test must run, and these did not:\n${notRun.map((test) => `  ${test.fullName}`).join('\n')}`,
    );
  }
}

try {
  await main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
// Vitest has set the exit code if a test failed. A handle that one left open must not hang the run.
process.exit();

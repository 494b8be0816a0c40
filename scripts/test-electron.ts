// Downloads desktop VS Code into .vscode-test and runs the extension-host suite in it. On Linux, use xvfb-run.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { prepareSuite } from '../test/real/extension-host/prepare.ts';
import { startScenario } from '../test/real/extension-host/scenario.ts';

const folder = await mkdtemp(join(tmpdir(), 'flotsam-electron-'));
const scenario = await startScenario();
try {
  const suite = await prepareSuite('suite', folder);
  const ownFiles = { XDG_CONFIG_HOME: join(folder, 'config'), FLOTSAM_STATE_DIR: join(folder, 'state') };
  await runTests({
    extensionDevelopmentPath: process.cwd(),
    extensionTestsPath: suite.path,
    extensionTestsEnv: { ...scenario.env, ...suite.env, ...ownFiles },
    launchArgs: ['--disable-extensions', '--user-data-dir', join(folder, 'data')],
  });
  scenario.assertUntouched();
  for (const name of await suite.result<string[]>()) console.log(`ok: ${name}`);
} finally {
  await scenario.close();
  await rm(folder, { recursive: true, force: true });
}

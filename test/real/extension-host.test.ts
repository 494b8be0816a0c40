import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../support/session.ts';
import { prepareSuite } from './extension-host/prepare.ts';
import { startScenario } from './extension-host/scenario.ts';
import { startWorkbench } from './support/workbench.ts';

test("the extension-host suite passes in code-server's extension host", async () => {
  const scenario = await startScenario();
  onTestFinished(scenario.close);
  const suite = await prepareSuite('suite', scratchFolder());
  const workbench = await startWorkbench({ env: { ...scenario.env, ...suite.env }, suite: suite.path });
  onTestFinished(workbench.close);

  expect(await suite.result()).toHaveLength(7);
  scenario.assertUntouched();
});

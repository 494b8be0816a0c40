import { strict as assert } from 'node:assert';
import { addLeakedNic, addMachine, startSandbox } from '../../../src/sandbox/index.ts';

/** The sandbox that the suite expects, and the check that the suite left it alone. */
export async function startScenario() {
  const sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-alive');
  const nic = addLeakedNic(sandbox, 'general-leak1');
  return {
    env: { ...sandbox.env, SUITE_NIC: nic.id },
    assertUntouched() {
      assert.deepEqual(sandbox.azure.traffic.writes(), []);
      assert.deepEqual(sandbox.azure.names('nic'), ['aks-general-alive', 'aks-general-leak1']);
    },
    close: () => sandbox.close(),
  };
}

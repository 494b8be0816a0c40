import { expect, test } from 'vitest';
import { nextStep, withKubectl, withOptions, type Action, type NextStep } from '../../src/common/next-step.ts';
import { buttonFor } from '../../src/protocol/buttons.ts';
import { editorWriter, forTerminal, terminalWriter, type Aim } from '../../src/report/next-steps.ts';

const PROD: Aim = { kubeconfig: '/k', context: 'prod eu', policy: 'p.yaml' };
const FILES: Aim = { from: ['snap.json'] };
const AT_PROD = "--kubeconfig /k --context 'prod eu'";
const step = (action: Action) => nextStep('Do so.', action);

const CASES: [Action, live: string, button: string | undefined][] = [
  [{ type: 'doctor' }, `flotsam doctor ${AT_PROD} --policy p.yaml`, 'Run Doctor'],
  [{ type: 'repair', name: "a'; rm b" }, `flotsam repair 'a'\\''; rm b' ${AT_PROD} --policy p.yaml`, 'Repair…'],
  [{ type: 'delete', id: 'x/a', confirm: 'a' }, `flotsam delete x/a --confirm a ${AT_PROD} --policy p.yaml`, 'Delete…'],
  [
    { type: 'sweep', kind: 'svcneg', wait: true },
    `flotsam sweep --kind svcneg --wait ${AT_PROD} --policy p.yaml`,
    'Dry Run',
  ],
  [{ type: 'save-snapshot' }, `flotsam snapshot FILE ${AT_PROD} --policy p.yaml`, 'Save Snapshot…'],
  [{ type: 'save-plan' }, `flotsam sweep --dry-run --save FILE ${AT_PROD} --policy p.yaml`, 'Dry Run'],
  [{ type: 'kubectl', words: ['drain', 'a'] }, `kubectl ${AT_PROD} drain a`, undefined],
];

test.each(CASES)('%j is a command aimed at the target, and a button', (action, command, button) => {
  expect(forTerminal(step(action), PROD).command).toBe(command);
  expect(buttonFor(step(action), PROD)?.title).toBe(button);
});

test.each(CASES)('from files, %j neither runs on the files nor reaches the current context', (action) => {
  for (const aim of [FILES, { logsOnly: true }]) {
    const { command } = forTerminal(step(action), aim);
    expect(command).toContain('--context CONTEXT');
    expect(command).not.toContain('--from');
    expect(buttonFor(step(action), aim)).toBeUndefined();
  }
});

test("the demo's kubectl commands do not reach the user's own cluster", () => {
  expect(forTerminal(withKubectl('Delete it.', 'delete', 'nodeclaim', 'a'), { demo: true }).command).toBe(
    'kubectl --context CONTEXT delete nodeclaim a',
  );
});

test.each<[NextStep, string]>([
  [step({ type: 'wait' }), 'Do so. Or add --wait.'],
  [withOptions('Do so.', 'subscription', 'resourceGroup'), 'Do so. Use --subscription, --resource-group.'],
  [step({ type: 'set-options', options: { maxMachines: '12' } }), 'Do so. Use --max-machines 12.'],
  [step({ type: 'unset-options', names: ['retiredCluster'] }), 'Do so. Leave out --retired-cluster.'],
])('the editor is not told of a flag: %j', (given, inTerminal) => {
  expect(terminalWriter(PROD)(given)).toBe(inTerminal);
  expect(editorWriter(PROD)(given)).toBe('Do so.');
});

test('text that only looks like a command is left as it is', () => {
  expect(terminalWriter(PROD)('Its tag says: flotsam sweep --yes')).toBe('Its tag says: flotsam sweep --yes');
});

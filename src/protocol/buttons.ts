// The editor's form of a next step's action.
import type { NextStep } from '../common/next-step.ts';
import { isOffline, type Aim } from '../report/next-steps.ts';

/** The commands that a button can run. Whatever writes asks the user first. */
export const BUTTON_COMMANDS = [
  'flotsam.doctor',
  'flotsam.showHistory',
  'flotsam.saveSnapshot',
  'flotsam.dryRun',
  'flotsam.diagnoseNamed',
  'flotsam.diagnoseWithLogs',
  'flotsam.repair',
  'flotsam.delete',
  'flotsam.chooseTenant',
  'flotsam.connect',
  'flotsam.retry',
  'flotsam.signIn',
  'flotsam.watch',
  'flotsam.stopWatching',
  'workbench.action.openSettings',
] as const;

export interface ActionButton {
  title: string;
  command: (typeof BUTTON_COMMANDS)[number];
  /** What the command is run on, besides the target. */
  subject?: {
    ids?: string[];
    object?: { kind: string; name: string };
    among?: { kind?: string; namespace?: string };
    name?: string;
    query?: string;
  };
}

const openSetting = (query: string): ActionButton => ({
  title: 'Open Settings',
  command: 'workbench.action.openSettings',
  subject: { query },
});
const CONNECT: ActionButton = { title: 'Connect to Cluster', command: 'flotsam.connect' };
const ADD_LOGS: ActionButton = { title: 'Add Logs…', command: 'flotsam.diagnoseWithLogs' };

/** Where the editor sets what the command line takes as an option. */
const BY_OPTION: Readonly<Record<string, ActionButton | undefined>> = {
  ...Object.fromEntries(
    ['subscription', 'resourceGroup', 'project', 'region'].map((name) => [name, openSetting('flotsam.contexts')]),
  ),
  tenant: openSetting('flotsam.azure.tenant'),
  azureCloud: openSetting('flotsam.azure.cloud'),
  kubeconfig: openSetting('flotsam.kubeconfig'),
  policy: openSetting('flotsam.policy'),
  context: CONNECT,
  retiredCluster: CONNECT,
  logs: ADD_LOGS,
  auditLog: ADD_LOGS,
};

/** Nothing where the editor has no such command, or this target could not run it. `aim` is left out for no target. */
export function buttonFor(step: NextStep | undefined, aim: Aim | undefined): ActionButton | undefined {
  if (typeof step !== 'object') return undefined;
  const { action } = step;
  const ifLive = (button: ActionButton): ActionButton | undefined => (aim && !isOffline(aim) ? button : undefined);
  switch (action.type) {
    case 'doctor':
      return ifLive({ title: 'Run Doctor', command: 'flotsam.doctor' });
    case 'reconnect':
      return ifLive({ title: 'Reconnect', command: 'flotsam.retry' });
    case 'history':
      return { title: 'Show History', command: 'flotsam.showHistory' };
    case 'save-snapshot':
      return ifLive({ title: 'Save Snapshot…', command: 'flotsam.saveSnapshot' });
    case 'save-plan':
      return ifLive({ title: 'Dry Run', command: 'flotsam.dryRun' });
    case 'diagnose':
      return aim && { title: 'Diagnose', command: 'flotsam.diagnoseNamed', subject: { name: action.name } };
    case 'repair':
      return ifLive({
        title: 'Repair…',
        command: 'flotsam.repair',
        subject: { object: { kind: '', name: action.name } },
      });
    case 'delete':
      return ifLive({ title: 'Delete…', command: 'flotsam.delete', subject: { ids: [action.id] } });
    case 'sweep':
      return ifLive({
        title: 'Dry Run',
        command: 'flotsam.dryRun',
        subject: { among: { kind: action.kind, namespace: action.namespace } },
      });
    case 'set-options':
      return buttonForOption(Object.keys(action.options)[0], aim);
    case 'unset-options':
      return buttonForOption(action.names[0], aim);
    case 'list-resources':
    case 'kubectl':
    case 'command':
    case 'wait':
      return undefined;
  }
}

function buttonForOption(name = '', aim: Aim | undefined): ActionButton | undefined {
  const button = BY_OPTION[name];
  if (button === ADD_LOGS) return aim && button;
  // No setting reaches files or the demo.
  return aim && (isOffline(aim) || aim.demo) && name !== 'policy' ? undefined : button;
}

import * as vscode from 'vscode';
import { showFailure } from '../failures.ts';
import * as connecting from './connecting.ts';
import { doctor, registerDoctorReports } from './doctor.ts';
import * as inspecting from './inspecting.ts';
import * as protecting from './protecting.ts';
import { subjectOf, type Command, type CommandContext } from './subjects.ts';
import * as sweeping from './sweeping.ts';
import { teardown } from './teardown.ts';
import * as watching from './watching.ts';

const COMMANDS: Record<string, Command> = {
  'flotsam.openDemo': connecting.openDemo,
  'flotsam.openDemoTerminal': connecting.openDemoTerminal,
  'flotsam.connect': connecting.connect,
  'flotsam.disconnect': connecting.disconnect,
  'flotsam.retry': connecting.retry,
  'flotsam.signIn': connecting.signIn,
  'flotsam.chooseTenant': connecting.chooseTenant,
  'flotsam.restartServer': ({ connector }) => connector.restartServer(),

  'flotsam.scan': inspecting.scan,
  'flotsam.diagnose': inspecting.diagnose,
  'flotsam.diagnoseNamed': inspecting.diagnoseNamed,
  'flotsam.diagnoseWithLogs': inspecting.diagnoseWithLogs,
  'flotsam.showTimeline': inspecting.showTimeline,
  'flotsam.explain': inspecting.explain,
  'flotsam.openResource': inspecting.openResource,
  'flotsam.openInPortal': inspecting.openInPortal,
  'flotsam.copyId': inspecting.copyId,
  'flotsam.saveSnapshot': inspecting.saveSnapshot,
  'flotsam.doctor': doctor,

  'flotsam.watch': watching.watch,
  'flotsam.stopWatching': watching.stopWatching,
  'flotsam.playIncident': watching.playIncident,

  'flotsam.dryRun': sweeping.dryRun,
  'flotsam.openPlan': sweeping.openPlan,
  'flotsam.sweep': sweeping.sweep,
  'flotsam.delete': sweeping.deleteResources,
  'flotsam.repair': sweeping.repair,
  'flotsam.teardown': teardown,
  'flotsam.stop': sweeping.stop,

  'flotsam.protect': protecting.protect,
  'flotsam.unprotect': protecting.unprotect,
  'flotsam.openPolicy': protecting.openPolicy,

  'flotsam.openPanel': ({ panel }, { targetId }) => panel.open({ view: 'overview', targetId }),
  'flotsam.showHistory': ({ panel }, { targetId }) => panel.open({ view: 'history', targetId }),
  'flotsam.exploreRaces': ({ panel }, { targetId }) => panel.open({ view: 'races', targetId }),
  'flotsam.showLog': ({ log }) => log.show(),

  'flotsam.reveal': inspecting.reveal,
  'flotsam.filter': inspecting.filter,
  'flotsam.clearFilter': ({ explorer }) => explorer.setFilter(''),
  'flotsam.takeNextStep': inspecting.takeNextStep,
  'flotsam.showAll': connecting.showExplorer,
  'flotsam.showMore': ({ explorer }, { rows = [] }) => rows.forEach((row) => explorer.showMore(row)),
};

/** A view's own buttons are passed its focused row, so those that mean "everything" have their own ids. */
const FOR_THE_WHOLE_VIEW: Record<string, Command> = {
  'flotsam.view.scan': inspecting.scan,
  'flotsam.view.dryRun': sweeping.dryRun,
  'flotsam.view.sweep': sweeping.sweep,
};

export function registerCommands(context: CommandContext): vscode.Disposable {
  const register = (id: string, run: (args: unknown[]) => unknown): vscode.Disposable =>
    vscode.commands.registerCommand(id, async (...args: unknown[]) => {
      try {
        await run(args);
      } catch (error) {
        showFailure(error, context);
      }
    });

  const isHidden = context.explorer.isHidden.bind(context.explorer);

  return vscode.Disposable.from(
    ...Object.entries(COMMANDS).map(([id, run]) => register(id, (args) => run(context, subjectOf(args, isHidden)))),
    ...Object.entries(FOR_THE_WHOLE_VIEW).map(([id, run]) => register(id, () => run(context, {}))),
    register('flotsam.openSnapshot', ([clicked, selection]) =>
      connecting.openSnapshot(context, filesIn(clicked, selection)),
    ),
    registerDoctorReports(),
  );
}

function filesIn(clicked: unknown, selection: unknown): vscode.Uri[] | undefined {
  const files = [selection ?? clicked].flat().filter((each) => each instanceof vscode.Uri);
  return files.length > 0 ? files : undefined;
}

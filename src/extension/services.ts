import * as vscode from 'vscode';
import { ConnectionList } from './connection-list.ts';
import { PanelRequests } from './panel-requests.ts';
import { Server } from './server.ts';
import { Sweeps } from './sweeps.ts';
import { Targets } from './targets.ts';
import { UntickedByCluster } from './unticked.ts';

/** What the tree, the commands and the panel share. */
export interface Services {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  server: Server;
  targets: Targets;
  connections: ConnectionList;
  unticked: UntickedByCluster;
  /** `isElsewhere`: it was done in another window. */
  onDidTick: vscode.Event<{ isElsewhere: boolean }>;
  sweeps: Sweeps;
  panel: PanelRequests;
}

/** Starts nothing and connects to nothing. */
export function createServices(context: vscode.ExtensionContext): Services {
  const log = vscode.window.createOutputChannel('Flotsam', { log: true });
  const server = new Server(context, log);
  const targets = new Targets(server, log);
  const connections = new ConnectionList(targets, context.workspaceState);
  const ticked = new vscode.EventEmitter<{ isElsewhere: boolean }>();
  const unticked = new UntickedByCluster(context.globalState, () => ticked.fire({ isElsewhere: false }));
  // VS Code does not say when another window writes to the store.
  const onReturn = vscode.window.onDidChangeWindowState(() => {
    if (unticked.hasChangedElsewhere()) ticked.fire({ isElsewhere: true });
  });
  const panel = new PanelRequests();
  const sweeps = new Sweeps(server, targets, unticked, panel);
  context.subscriptions.push(log, server, targets, connections, ticked, onReturn, sweeps, panel);
  return { context, log, server, targets, connections, unticked, onDidTick: ticked.event, sweeps, panel };
}

import * as vscode from 'vscode';
import { PanelRequests } from './panel-requests.ts';
import { Server } from './server.ts';
import { Sweeps } from './sweeps.ts';
import { Targets } from './targets.ts';

/** What the tree, the commands and the panel share. */
export interface Services {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  server: Server;
  targets: Targets;
  sweeps: Sweeps;
  panel: PanelRequests;
}

/** Starts nothing and connects to nothing. */
export function createServices(context: vscode.ExtensionContext): Services {
  const log = vscode.window.createOutputChannel('Flotsam', { log: true });
  const server = new Server(context, log);
  const targets = new Targets(server, log);
  const sweeps = new Sweeps(server, targets);
  const panel = new PanelRequests();
  context.subscriptions.push(log, server, targets, sweeps, panel);
  return { context, log, server, targets, sweeps, panel };
}

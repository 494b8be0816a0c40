import type * as vscode from 'vscode';
import { registerCommands } from './commands/table.ts';
import { Connector } from './connector.ts';
import { registerDocuments } from './documents.ts';
import { Explorer } from './explorer/explorer.ts';
import { reportIncidents } from './incidents.ts';
import { registerManual } from './manual.ts';
import { registerPanel } from './panel/register.ts';
import { keepFresh } from './refresh.ts';
import { createServices, type Services } from './services.ts';
import { reportSweeps } from './sweep-progress.ts';

let services: Services | undefined;

export function activate(context: vscode.ExtensionContext): void {
  services = createServices(context);
  const connector = new Connector(services);
  const explorer = new Explorer(services);
  context.subscriptions.push(
    connector,
    explorer,
    registerCommands({ ...services, connector, explorer }),
    registerDocuments(services.server, services.log),
    registerManual(context.extensionUri),
    registerPanel(services, connector),
    reportSweeps(services),
    reportIncidents(services),
    keepFresh(services),
  );
}

export async function deactivate(): Promise<void> {
  await services?.server.stop();
}

import type * as vscode from 'vscode';
import { registerDocuments } from './documents.ts';
import { createServices, type Services } from './services.ts';

let services: Services | undefined;

export function activate(context: vscode.ExtensionContext): void {
  services = createServices(context);
  context.subscriptions.push(registerDocuments(services.server, services.log));
}

export async function deactivate(): Promise<void> {
  await services?.server.stop();
}

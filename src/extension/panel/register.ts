import * as vscode from 'vscode';
import type { Connector } from '../connector.ts';
import { showFailure } from '../failures.ts';
import { PANEL_VIEW_TYPE } from '../panel-requests.ts';
import type { Services } from '../services.ts';
import type { Panel } from './panel.ts';

/** The rest of this folder is loaded only when the panel is first opened or restored. */
export function registerPanel(services: Services, connector: Connector): vscode.Disposable {
  let panel: Promise<Panel> | undefined;
  const withPanel = (use: (loaded: Panel) => void): Promise<void> => {
    panel ??= Promise.all([import('./panel.ts'), services.connections.recalled]).then(
      ([module]) => new module.Panel(services, connector),
    );
    return panel.then(use).catch((error: unknown) => showFailure(error, services));
  };
  return vscode.Disposable.from(
    services.panel.onDidRequest((location) => withPanel((loaded) => loaded.open(location))),
    vscode.window.registerWebviewPanelSerializer(PANEL_VIEW_TYPE, {
      deserializeWebviewPanel: (tab) => withPanel((loaded) => loaded.revive(tab)),
    }),
  );
}

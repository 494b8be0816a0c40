import * as vscode from 'vscode';
import { describeMalformed } from '../../common/malformed.ts';
import { pageMessage, type PageMessage } from '../../protocol/panel.ts';
import { PANEL_VIEW_TYPE } from '../panel-requests.ts';
import type { Services } from '../services.ts';
import { Outbox } from './outbox.ts';
import { pageHtml } from './page-html.ts';

/** The editor tab. Its page is thrown away whenever the tab is hidden, and says `ready` when it is back. */
export class Tab {
  private panel: vscode.WebviewPanel | undefined;
  private isReady = false;
  private readonly queue = new Outbox(async (message) => this.panel?.webview.postMessage(message));

  constructor(
    private readonly services: Pick<Services, 'context' | 'log'>,
    private readonly onMessage: (message: PageMessage) => void,
  ) {}

  /** Nothing while no page is listening. */
  get outbox(): Outbox | undefined {
    return this.isReady ? this.queue : undefined;
  }

  show({ preserveFocus }: { preserveFocus: boolean }): void {
    if (this.panel) this.panel.reveal(undefined, preserveFocus);
    else
      this.adopt(
        vscode.window.createWebviewPanel(PANEL_VIEW_TYPE, 'Flotsam', {
          viewColumn: vscode.ViewColumn.Active,
          preserveFocus,
        }),
      );
  }

  /** Leaves alone a tab that the user has left. */
  refocus(): void {
    if (this.panel?.active) this.panel.reveal();
  }

  adopt(panel: vscode.WebviewPanel): void {
    if (this.panel) {
      panel.dispose();
      return;
    }
    this.panel = panel;
    const { webview } = panel;
    const { extensionUri } = this.services.context;
    const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
    const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();

    // These listeners go with the tab.
    webview.onDidReceiveMessage((raw) => this.receive(raw));
    panel.onDidChangeViewState(() => panel.visible || this.forgetPage());
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.forgetPage();
    });
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    webview.html = pageHtml({
      cspSource: webview.cspSource,
      script: address('panel.js'),
      styles: address('panel.css'),
    });
  }

  private receive(raw: unknown): void {
    const { data: message, error } = pageMessage.safeParse(raw);
    if (!message) {
      this.services.log.error(`Ignored a malformed message from the panel (${describeMalformed(error)}).`);
      return;
    }
    if (message.request.type === 'ready') this.isReady = true;
    this.onMessage(message);
  }

  private forgetPage(): void {
    this.isReady = false;
    this.queue.clear();
  }
}

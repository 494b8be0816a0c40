import * as vscode from 'vscode';
import { explainError } from '../common/errors.ts';
import { looksLikePolicy } from '../common/policy-likeness.ts';
import { hasTelltale } from '../common/telltales.ts';
import { parseResourceUri, RESOURCE_SCHEME } from '../protocol/resource-uri.ts';
import { DOCUMENT_SELECTOR } from './document-selector.ts';
import type { Server } from './server.ts';

/** Saved prose and scripts get only hovers, which need a scan, and so a server that is already running. */
const HOVER_ONLY_LANGUAGES = ['markdown', 'shellscript'];
/** Looking further would cost every large file that has nothing to do with Flotsam. */
const SNIFFED_CHARACTERS = 256 * 1024;
const TYPING_PAUSE_MS = 500;

/** Serves `flotsam:` documents, and starts the server once a document is open that it has something to say about. */
export function registerDocuments(server: Server, log: vscode.LogOutputChannel): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  let typing: NodeJS.Timeout | undefined;
  const consider = (document: vscode.TextDocument): void => {
    if (isOfInterest(document)) server.start().catch((error: unknown) => log.error(explainError(error)));
  };
  vscode.workspace.textDocuments.forEach(consider);

  return vscode.Disposable.from(
    changed,
    { dispose: () => clearTimeout(typing) },
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!vscode.languages.match(DOCUMENT_SELECTOR, document)) return;
      clearTimeout(typing);
      typing = setTimeout(() => consider(document), TYPING_PAUSE_MS);
    }),
    vscode.workspace.registerTextDocumentContentProvider(RESOURCE_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri, cancel) =>
        server.request('flotsam/documentContent', { uri: uri.toString() }, { cancel }).then(
          ({ text }) => text,
          (error: unknown) => `${explainError(error).replace(/^/gm, '# ')}\n`,
        ),
    }),
    server.onDidChangeTarget((targetId) => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (parseResourceUri(uri.toString())?.targetId === targetId) changed.fire(uri);
      }
    }),
  );
}

function isOfInterest(document: vscode.TextDocument): boolean {
  if (!vscode.languages.match(DOCUMENT_SELECTOR, document) || document.uri.scheme === RESOURCE_SCHEME) return false;
  if (HOVER_ONLY_LANGUAGES.includes(document.languageId) && !document.isUntitled) return false;
  const head = document.getText(new vscode.Range(new vscode.Position(0, 0), document.positionAt(SNIFFED_CHARACTERS)));
  return looksLikePolicy(document.uri.path, head) || hasTelltale(head);
}

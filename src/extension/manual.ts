import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { manualEntry } from '../common/manual-entry.ts';
import { OPEN_MANUAL } from '../protocol/commands.ts';

const SCHEME = 'flotsam-manual';
/** `/findings.md` is a page, and `/findings/drain-blocked.md` one entry of it. */
const PATH = /^\/([\w-]+)(?:\/([\w-]+))?\.md$/;

/**
 * Opens a code's entry as a page of its own. VS Code's preview can scroll to an anchor before its styles have loaded,
 * and then shows another code's remedy.
 */
export function registerManual(extension: vscode.Uri): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand(OPEN_MANUAL, (url: string) => {
      const { path, fragment } = vscode.Uri.parse(url);
      const entry = vscode.Uri.from({ scheme: SCHEME, path: `/${posix.basename(path, '.md')}/${fragment}.md` });
      return vscode.commands.executeCommand('markdown.showPreview', entry);
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ path }) {
        const [, page, heading] = PATH.exec(path) ?? [];
        if (page === undefined) return undefined;
        const name = `${page}.md`;
        const text = await readFile(vscode.Uri.joinPath(extension, 'docs', name).fsPath, 'utf8');
        return heading === undefined ? text : manualEntry({ name, text }, heading);
      },
    }),
  );
}

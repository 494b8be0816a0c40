// After the palette, VS Code gives a webview its focus back on a timer. That would close a prompt which has just
// opened, so each stays until it is answered or dismissed with Escape.
import * as vscode from 'vscode';

export function askToPick<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: Omit<vscode.QuickPickOptions, 'canPickMany'>,
): Thenable<T | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ignoreFocusOut: true });
}

export function askToType(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
}

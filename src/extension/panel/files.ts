import * as vscode from 'vscode';
import { messageOf, UserError } from '../../common/errors.ts';
import { exportViewSheet, type ViewSheet } from '../../report/export/view-sheet.ts';
import { askToPick } from '../prompts.ts';
import { chooseFileToSave } from '../save-dialog.ts';

const FORMATS = [
  { label: 'Markdown', description: 'For a ticket or a review', format: 'markdown', extension: 'md' },
  { label: 'CSV', description: 'For a spreadsheet', format: 'csv', extension: 'csv' },
  { label: 'JSON', description: 'For a script, with all the evidence', format: 'json', extension: 'json' },
] as const;

export async function exportToFile(sheet: ViewSheet): Promise<void> {
  const choice = await askToPick(FORMATS, { title: 'Export', placeHolder: 'Choose a format' });
  if (!choice) return;
  const { label, format, extension } = choice;
  const file = await chooseFileToSave('Export', `flotsam-${sheet.name}.${extension}`, { [label]: [extension] });
  if (!file) return;
  try {
    await vscode.workspace.fs.writeFile(file, Buffer.from(exportViewSheet(sheet, format)));
  } catch (error) {
    throw new UserError('input', `Cannot write ${file.fsPath}: ${messageOf(error)}.`, 'Choose another path.');
  }
  void vscode.window
    .showInformationMessage(`Exported as ${label}.`, 'Open')
    .then((answer) => answer && vscode.window.showTextDocument(file));
}

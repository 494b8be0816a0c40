import * as vscode from 'vscode';
import { editorWriter } from '../../report/next-steps.ts';
import { doctorView } from '../../report/views/doctor.ts';
import { withoutLinks } from '../failures.ts';
import { withProgress } from '../progress.ts';
import { connectParams } from '../settings.ts';
import { connectionOf, type CommandContext, type Subject } from './subjects.ts';

const SCHEME = 'flotsam-doctor';

/** The last report of each connection, by its address. */
const reports = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function registerDoctorReports(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent: (uri) => reports.get(uri.toString()) ?? 'Run **Flotsam: Doctor** again.',
  });
}

/** Shows who the user is and what they may do, as a Markdown page that can be pasted into a ticket. */
export async function doctor(context: CommandContext, subject: Subject): Promise<void> {
  const { id, title, target, chosen } = await connectionOf(context, subject);
  const data = await withProgress(`Checking access to ${title}`, (options) =>
    target
      ? context.server.request('flotsam/doctor', { targetId: target.id }, options)
      : context.server.request('flotsam/doctorUnconnected', connectParams(chosen), options),
  );
  data.checks.sort((left, right) => Number(left.status === 'ok') - Number(right.status === 'ok'));
  const [{ doctorSheet }, { toMarkdown }] = await Promise.all([
    import('../../report/export/sheets.ts'),
    import('../../report/export/sheet.ts'),
  ]);
  const sheet = doctorSheet(data, { nouns: target?.cloud, write: editorWriter(target?.aim ?? chosen) });
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${id}/Doctor.md` });
  reports.set(uri.toString(), toMarkdown(target ? sheet : { ...sheet, title: `Access to ${title}` }));
  changed.fire(uri);
  await vscode.commands.executeCommand('markdown.showPreview', uri);

  void vscode.window.showInformationMessage(withoutLinks(`${title}: ${doctorView(data).headline}`));
}

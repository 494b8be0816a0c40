import * as vscode from 'vscode';
import { editorWriter } from '../../report/next-steps.ts';
import { doctorView } from '../../report/views/doctor.ts';
import { withoutLinks } from '../failures.ts';
import { withProgress } from '../progress.ts';
import { targetOf, type CommandContext, type Subject } from './subjects.ts';

const SCHEME = 'flotsam-doctor';

/** The last report of each target, by its address. */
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
  const { id: targetId, label, cloud, aim } = await targetOf(context, subject);
  const data = await withProgress(`Checking access to ${label}`, (options) =>
    context.server.request('flotsam/doctor', { targetId }, options),
  );
  data.checks.sort((left, right) => Number(left.status === 'ok') - Number(right.status === 'ok'));
  const { exportReport } = await import('../../report/export/export.ts');
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${targetId}/Doctor.md` });
  reports.set(
    uri.toString(),
    exportReport({ type: 'doctor', data }, 'markdown', { nouns: cloud, write: editorWriter(aim) }),
  );
  changed.fire(uri);
  await vscode.commands.executeCommand('markdown.showPreview', uri);

  void vscode.window.showInformationMessage(withoutLinks(`${label}: ${doctorView(data).headline}`));
}

import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { plainText } from '../../report/escape.ts';
import { resourceSearch } from '../../report/search.ts';
import { titleOf } from '../../report/wording.ts';
import type { TargetState } from '../targets.ts';
import { answered, targetOf, type CommandContext, type Subject } from './subjects.ts';

/** A longer quick pick is slow to open. Typing reaches the rest. */
const MAX_LISTED = 500;

/** The resources that the command was run on, or one that the user picks now. Any can be picked, so that a refusal can say why. */
export async function resourcesOf(
  context: CommandContext,
  subject: Subject,
): Promise<{ target: TargetState; resources: [ResourceReport, ...ResourceReport[]] }> {
  const target = await targetOf(context, subject);
  const all = target.scan?.resources ?? [];
  if (subject.ids) {
    const keys = new Set(subject.ids.map(idKey));
    const [first, ...rest] = all.filter(({ id }) => keys.has(idKey(id)));
    if (first && rest.length + 1 === keys.size) return { target, resources: [first, ...rest] };
    throw new UserError('input', 'The last scan did not find that resource.', 'Scan again.');
  }
  if (all.length === 0) throw new UserError('input', `No resource of ${titleOf(target)} has been read.`, 'Scan again.');
  return { target, resources: [answered(await pickResource(all, titleOf(target)))] };
}

function pickResource(all: readonly ResourceReport[], title: string): Promise<ResourceReport | undefined> {
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { resource: ResourceReport }>();
  const list = (query: string): void => {
    pick.items = all
      .filter(resourceSearch(query))
      .slice(0, MAX_LISTED)
      .map((resource) => ({
        resource,
        label: plainText(resource.name),
        description: plainText([resource.verdict, resource.kind, resource.group].filter(Boolean).join(' · ')),
        alwaysShow: true,
      }));
  };
  pick.placeholder = `Which resource of ${plainText(title)}?`;
  // As for every prompt: see prompts.ts.
  pick.ignoreFocusOut = true;
  pick.onDidChangeValue(list);
  list('');
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      resolve(pick.selectedItems[0]?.resource);
      pick.hide();
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
  });
}

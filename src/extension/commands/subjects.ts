import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { plainText } from '../../report/escape.ts';
import { describeTarget } from '../../report/wording.ts';
import type { Connector } from '../connector.ts';
import type { Explorer } from '../explorer/explorer.ts';
import type { Row } from '../explorer/rows.ts';
import type { Services } from '../services.ts';
import type { TargetState } from '../targets.ts';

/** A longer quick pick is slow to open. The tree's filter reaches the rest. */
const MAX_PICKABLE = 2000;

export interface CommandContext extends Services {
  connector: Connector;
  explorer: Explorer;
}

/** What a command was run on, whether from the tree, a code lens, the panel or the palette. */
export interface Subject {
  targetId?: string;
  /** Resources that were picked one by one. */
  ids?: readonly string[];
  /** The tree's rows. */
  rows?: readonly Row[];
  /** It was run on a row that VS Code could no longer name. */
  isRowLost?: boolean;
  object?: ObjectRef;
  /** Limits a dry run of the whole target. */
  among?: { kind?: string; namespace?: string };
  claim?: string;
  source?: string;
  id?: string;
  name?: string;
}

export type Command = (context: CommandContext, subject: Subject) => unknown;

/** The tree passes the clicked row and then the selection; everything else passes one plain argument. */
export function subjectOf(args: readonly unknown[]): Subject {
  const [first, selection] = args;
  // A row that was clicked during a redraw arrives as undefined. The palette passes nothing at all.
  if ([first, selection ?? []].flat().includes(undefined)) return { isRowLost: args.length > 0 };
  if (typeof first !== 'object' || first === null) return {};
  if (!('key' in first)) return first;
  const row = first as Row;
  const selected = Array.isArray(selection) ? (selection as Row[]) : [];
  const rows = selected.some(({ key }) => key === row.key) ? selected : [row];
  if (rows.some(({ targetId }) => targetId !== row.targetId)) {
    throw new UserError('input', 'The selection spans several clusters.', 'Select rows of one cluster at a time.');
  }
  const ids = rows.flatMap((each) => (each.type === 'resource' ? each.resource.id : []));
  const finding = row.type === 'finding' ? row.finding : undefined;
  return {
    targetId: row.targetId,
    rows: [row, ...rows.filter(({ key }) => key !== row.key)],
    ids: row.type === 'resource' ? ids : undefined,
    object: finding?.object,
    claim: finding?.timeline,
  };
}

/** Backing out of a question ends the command quietly. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function targetOf({ targets }: CommandContext, { targetId, isRowLost }: Subject): Promise<TargetState> {
  if (isRowLost)
    throw new UserError('input', 'The tree was redrawn as you clicked, so nothing was done.', 'Try again.');
  if (targetId !== undefined) return targets.get(targetId);
  const [first, ...others] = targets.all();
  if (!first) {
    throw new UserError('input', 'Nothing is connected.', 'Run Flotsam: Connect to Cluster, or Flotsam: Open Demo.');
  }
  if (others.length === 0) return first;
  const items = targets.all().map(({ id, label, target, cloud }) => ({
    id,
    label: plainText(label),
    description: plainText(describeTarget(target, cloud)),
  }));
  return targets.get(answered(await vscode.window.showQuickPick(items, { placeHolder: 'Which cluster?' })).id);
}

/** The resources that the command was run on, or one that the user picks now among those that `isOffered`. */
export async function resourcesOf(
  context: CommandContext,
  subject: Subject,
  isOffered: (resource: ResourceReport) => boolean = () => true,
): Promise<{ target: TargetState; resources: [ResourceReport, ...ResourceReport[]] }> {
  const target = await targetOf(context, subject);
  const all = target.scan?.resources ?? [];
  if (subject.ids) {
    const keys = new Set(subject.ids.map(idKey));
    const [first, ...rest] = all.filter(({ id }) => keys.has(idKey(id)));
    if (first && rest.length + 1 === keys.size) return { target, resources: [first, ...rest] };
    throw new UserError('input', 'The last scan did not find that resource.', 'Scan again.');
  }
  const items = all
    .filter(isOffered)
    .slice(0, MAX_PICKABLE)
    .map((resource) => ({
      resource,
      label: plainText(resource.name),
      description: `${resource.kind} · ${resource.verdict}`,
    }));
  if (items.length === 0) throw new UserError('input', `${target.label} has no such resource.`, 'Scan again.');
  const options = { placeHolder: 'Which resource?', matchOnDescription: true };
  return { target, resources: [answered(await vscode.window.showQuickPick(items, options)).resource] };
}

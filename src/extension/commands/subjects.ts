import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { NOT_CONNECTED } from '../../common/refusals.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import { plainText } from '../../report/escape.ts';
import { describeTarget } from '../../report/wording.ts';
import type { Connection } from '../connections.ts';
import type { Connector } from '../connector.ts';
import type { Explorer } from '../explorer/explorer.ts';
import type { Row } from '../explorer/rows.ts';
import { askToPick } from '../prompts.ts';
import type { Services } from '../services.ts';
import type { TargetState } from '../targets.ts';
import { faultOf } from '../fault.ts';

export interface CommandContext extends Services {
  connector: Connector;
  explorer: Explorer;
}

/** What a command was run on, whether from the tree, a code lens, the panel or the palette. */
export interface Subject {
  targetId?: string;
  /** Of a row, which may have no target. */
  connectionId?: string;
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
export function subjectOf(args: readonly unknown[], isHidden: (row: Row) => boolean): Subject {
  const [first, selection] = args;
  // A row that was clicked during a redraw arrives as undefined. The palette passes nothing at all.
  if ([first, selection ?? []].flat().includes(undefined)) return { isRowLost: args.length > 0 };
  if (typeof first !== 'object' || first === null) return {};
  if (!('key' in first)) return first;
  const row = first as Row;
  const selected = Array.isArray(selection) ? (selection as Row[]).filter((each) => !isHidden(each)) : [];
  const rows = selected.some(({ key }) => key === row.key) ? selected : [row];
  if (rows.some(({ connectionId }) => connectionId !== row.connectionId)) {
    throw new UserError('input', 'The selection spans several clusters.', 'Select rows of one cluster at a time.');
  }
  const ids = rows.flatMap((each) => (each.type === 'resource' ? each.resource.id : []));
  const finding = row.type === 'finding' ? row.finding : undefined;
  return {
    connectionId: row.connectionId,
    targetId: row.targetId,
    rows: [row, ...rows.filter(({ key }) => key !== row.key)],
    ids: row.type === 'resource' ? ids : undefined,
    object: row.type === 'holder' ? row.node.link.object : finding?.object,
    claim: finding?.timeline,
  };
}

/** Backing out of a question ends the command quietly. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

/** The connection that the command was run on, the only one, or one that the user picks. It may have failed. */
export async function connectionOf({ connections }: CommandContext, subject: Subject): Promise<Connection> {
  const { connectionId, targetId, isRowLost } = subject;
  if (isRowLost)
    throw new UserError('input', 'The tree was redrawn as you clicked, so nothing was done.', 'Try again.');
  if (isNamed(subject)) {
    const named = targetId === undefined ? connections.find(connectionId) : connections.ofTarget(targetId);
    if (!named) throw new UserError(...NOT_CONNECTED);
    return named;
  }
  const [first, ...others] = connections.wanted();
  if (!first) {
    throw new UserError('input', 'Nothing is connected.', 'Run Flotsam: Connect to Cluster, or Flotsam: Open Demo.');
  }
  if (others.length === 0) return first;
  const items = [first, ...others].map((connection) => ({
    id: connection.id,
    label: plainText(connection.title),
    description: plainText(faultOf(connection)?.cause ?? describeConnection(connection)),
  }));
  const { id } = answered(await askToPick(items, { placeHolder: 'Which cluster?' }));
  return answered(connections.find(id));
}

/** The one that the command was run on, or else all of them. */
export async function connectionsOf(context: CommandContext, subject: Subject): Promise<Connection[]> {
  const all = context.connections.wanted();
  return isNamed(subject) || all.length === 0 ? [await connectionOf(context, subject)] : all;
}

export async function targetOf(context: CommandContext, subject: Subject): Promise<TargetState> {
  const { target, title, failure } = await connectionOf(context, subject);
  if (target) return target;
  const message = `${title} is not connected. ${failure?.message ?? ''}`.trim();
  throw new UserError('input', message, failure?.fix ?? 'Run Flotsam: Scan to connect it.');
}

/** Whether the command was run on one connection, and not from the palette. */
export function isNamed({ connectionId, targetId, isRowLost }: Subject): boolean {
  return connectionId !== undefined || targetId !== undefined || isRowLost === true;
}

function describeConnection({ target }: Connection): string {
  return target ? describeTarget(target.target, target.cloud) : 'not connected';
}

import * as vscode from 'vscode';
import { namespacedName, placedName } from '../../common/ids.ts';
import { CLUSTER_SIDE } from '../../common/ids.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { capitalised, counted, formatNumber, listed } from '../../common/text.ts';
import { formatDuration, MINUTE, parseTime } from '../../common/time.ts';
import type { Severity } from '../../engine/model/finding.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import { buttonFor } from '../../protocol/buttons.ts';
import { leavesIncomplete, unexaminedNouns } from '../../report/coverage.ts';
import { plainText } from '../../report/escape.ts';
import { canDelete, canWrite, needsAttention } from '../../report/verdicts.ts';
import { describeHolders, type ChainNode } from '../../report/views/chain.ts';
import { describeOutOfDate } from '../../report/views/diagnosis.ts';
import { stuckView } from '../../report/views/stuck.ts';
import { watchView } from '../../report/views/watching.ts';
import { formatCost, formatCostOf } from '../../report/wording.ts';
import type { Connection } from '../connections.ts';
import type { TargetState } from '../targets.ts';
import { faultOf } from '../fault.ts';
import type { Unticked } from '../unticked.ts';
import { canWatch, changedAtOf, claimOf, hasIncident, isWatched } from '../watch-state.ts';
import { describeContext } from './context-row.ts';
import { PAGE_ROWS } from './outline.ts';
import { stepOf, type Row } from './rows.ts';
import { describeWatchFindings } from './watch-rows.ts';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type Icon = [id: string, color?: string];

/** Each verdict has its own shape, so that none rests on colour alone. */
const VERDICT_LOOKS: Record<Verdict, { title: string; icon: Icon }> = {
  orphan: { title: 'Orphans', icon: ['warning', 'list.warningForeground'] },
  review: { title: 'Needs review', icon: ['eye', 'charts.blue'] },
  blocked: { title: 'Blocked', icon: ['circle-slash', 'charts.red'] },
  'in-flight': { title: 'In flight', icon: ['watch'] },
  unknown: { title: 'Unknown', icon: ['question', 'charts.purple'] },
  protected: { title: 'Protected', icon: ['shield', 'charts.blue'] },
  'in-use': { title: 'In use', icon: ['pass', 'testing.iconPassed'] },
  foreign: { title: 'Foreign', icon: ['circle-large', 'disabledForeground'] },
};

const RETAINED_ICON: Icon = ['archive'];

const SEVERITY_ICONS: Record<Severity, Icon> = {
  error: ['error', 'list.errorForeground'],
  warning: ['warning', 'list.warningForeground'],
  info: ['info'],
};

interface Look {
  label: string;
  details?: (string | false | undefined)[];
  icon?: Icon;
  state?: vscode.TreeItemCollapsibleState;
  /** What the menus offer for it. */
  traits?: (string | false | undefined)[];
  onClick?: string;
}

/** What a row's look depends on besides its own connection. */
export interface Surroundings {
  isFiltered: boolean;
  connections: readonly Connection[];
  unticked?: Unticked;
  keepsLifecycleShut?: boolean;
  /** Has the last word on whether the row is open. */
  steady?: (wanted: vscode.TreeItemCollapsibleState) => vscode.TreeItemCollapsibleState;
}

export function itemOf(row: Row, connection: Connection, around: Surroundings): vscode.TreeItem {
  const { label, details = [], icon, state = None, traits = [], onClick } = lookOf(row, connection, around);
  const opensForFilter = around.isFiltered && state === Collapsed && 'resources' in row;
  const wanted = opensForFilter ? Expanded : state;
  const item = new vscode.TreeItem(plainText(label), around.steady?.(wanted) ?? wanted);
  // An id keeps a row as open as it was, so a row that should open by itself now needs a new one.
  item.id = state === None ? row.key : `${row.key}#${item.collapsibleState ?? ''}`;
  item.description = plainText(details.filter(Boolean).join(' · '));
  item.iconPath = icon && new vscode.ThemeIcon(icon[0], icon[1] ? new vscode.ThemeColor(icon[1]) : undefined);
  item.contextValue = [row.type, ...traits, buttonFor(stepOf(row), connection.target?.aim) && 'actionable']
    .filter(Boolean)
    .join(' ');
  item.command = onClick ? { command: onClick, title: '', arguments: [row] } : undefined;
  const verdict = row.type === 'resource' && row.resource.verdict;
  item.accessibilityInformation = { label: [plainText(label), verdict, item.description].filter(Boolean).join(', ') };
  return item;
}

function lookOf(row: Row, connection: Connection, around: Surroundings): Look {
  if (row.type === 'context') return contextLook(row.resources, connection, around);
  if (row.type === 'note')
    return { label: sentenceOf(row.text), icon: SEVERITY_ICONS[row.tone], traits: [row.signedOut && 'signedOut'] };
  const { target } = connection;
  if (!target) return { label: '' };
  const isWritable = canWrite(target.target);
  switch (row.type) {
    case 'side': {
      const hasOrphans = row.resources.some(({ verdict }) => verdict === 'orphan');
      return { ...sideLook(row.side, target), state: Expanded, traits: [isWritable && hasOrphans && 'sweepable'] };
    }
    case 'kind':
      return { label: capitalised(row.kind.plural), icon: ['layers'], ...groupLook(row.resources, isWritable) };
    case 'group':
      return { label: row.name, icon: ['folder'], ...groupLook(row.resources, isWritable) };
    case 'verdict': {
      const { title, icon } = VERDICT_LOOKS[row.verdict];
      const cost = row.verdict === 'review' && perMonth(formatCostOf(row.resources));
      return { label: title, details: [formatNumber(row.resources.length), cost], icon, state: Collapsed };
    }
    case 'retained': {
      const details = [formatNumber(row.resources.length), perMonth(formatCostOf(row.resources))];
      return { label: 'Retained', details, icon: RETAINED_ICON, state: Collapsed };
    }
    case 'other-groups': {
      const details = [row.resources.length > 0 && formatNumber(row.resources.length)];
      return { label: 'Other resource groups', details, icon: ['folder-library'], state: Collapsed };
    }
    case 'resource':
      return resourceLook(row.resource, row.parent?.type === 'group', target, around.unticked);
    case 'more':
      return {
        label: `Show ${formatNumber(Math.min(row.hidden, PAGE_ROWS))} more`,
        details: [row.hidden > PAGE_ROWS && `of ${formatNumber(row.hidden)}`],
        icon: ['ellipsis'],
        onClick: 'flotsam.showMore',
      };
    case 'causes':
      return { label: 'Likely causes', details: [String(target.causes.length)], icon: ['lightbulb'], state: Collapsed };
    case 'cause':
      return {
        label: row.cause.summary,
        details: [row.cause.ongoing && 'may be ongoing', row.cause.confidence],
        icon: ['lightbulb'],
        traits: [isWritable && row.cause.resourceIds.length > 0 && 'sweepable'],
        onClick: 'flotsam.explain',
      };
    case 'watch':
      return { label: 'Seen by the watch', details: describeWatchFindings(target), icon: ['eye'], state: Expanded };
    case 'lifecycle': {
      const { diagnosis, diagnosed } = target;
      return {
        label: 'Lifecycle',
        details: [
          diagnosis && describeOutOfDate(diagnosis, { scannedAt: changedAtOf(target) }) && 'out of date',
          diagnosis ? counted(diagnosis.findings.length, 'finding') : 'open to diagnose',
          diagnosis?.complete === false && 'incomplete',
          diagnosed?.subject,
        ],
        icon: ['pulse'],
        state: diagnosis && !around.keepsLifecycleShut ? Expanded : Collapsed,
      };
    }
    case 'finding':
      return findingLook(row.finding, row.parent?.type === 'stuck');
    case 'stuck':
      return stuckLook(target);
    case 'holder':
      return holderLook(row.node);
    case 'look':
      return {
        label: target.overview ? 'Out of date. Look again' : 'Not known yet. Look now',
        icon: ['refresh'],
        onClick: 'flotsam.diagnose',
      };
    case 'coverage': {
      const details = [listed(unexaminedNouns(row.coverage, target.scan?.kinds ?? []))];
      return { label: 'Not examined', details, icon: ['eye-closed'], state: Collapsed };
    }
    case 'unexamined':
      return {
        label: capitalised(row.entry.what),
        // The same sentence on every such row would only be cut short.
        details: row.entry.type === 'unsupported' ? [] : [row.entry.why],
        icon: leavesIncomplete(row.entry) ? SEVERITY_ICONS.warning : ['dash'],
      };
  }
}

/** What is stuck goes by its object's name, and opens to its chain. */
function findingLook(finding: LifecycleFinding, isUnderStuck: boolean): Look {
  const { code, object, confidence, severity, repair, timeline } = finding;
  return {
    ...(isUnderStuck
      ? { label: namespacedName(object), details: [object.kind, describeHolders(finding)], state: Collapsed }
      : { label: code, details: [object.name, object.kind, confidence] }),
    icon: SEVERITY_ICONS[severity],
    traits: [repair && 'repairable', object.id && 'openable', timeline && 'timeline'],
    onClick: 'flotsam.explain',
  };
}

/** It opens only when asked: its findings are under Lifecycle too, and twice they would push the orphans out of sight. */
function stuckLook(target: TargetState): Look {
  const { overview, diagnosis } = target;
  const look: Look = { label: 'Stuck deleting', icon: ['debug-pause', 'icon.foreground'], state: Collapsed };
  if (!overview) return { ...look, details: ['open to look'] };
  const { findings, isOutOfDate, unread, nothing } = stuckView(overview, changedAtOf(target), diagnosis);
  const count = findings.length > 0 && formatNumber(findings.length);
  return {
    ...look,
    details: [isOutOfDate && 'out of date', count, unread && 'incomplete', nothing && 'none found'],
    icon: count ? ['debug-pause', 'list.warningForeground'] : look.icon,
  };
}

function holderLook({ link: { object, found, nextStep }, holders }: ChainNode): Look {
  return {
    label: namespacedName(object),
    details: [object.kind, nextStep && 'root cause', found],
    icon: nextStep ? ['target', 'list.warningForeground'] : ['link'],
    state: holders.length > 0 || nextStep ? Expanded : None,
    traits: [object.source && object.id && 'openable'],
    onClick: 'flotsam.explain',
  };
}

function contextLook(shown: readonly ResourceReport[], connection: Connection, { connections }: Surroundings): Look {
  const { status, target, chosen } = connection;
  const fault = faultOf(connection);
  const isBusy = status === 'connecting' || target?.scanning;
  return {
    ...describeContext(connection, shown, connections),
    icon: isBusy ? ['sync~spin'] : fault ? SEVERITY_ICONS.error : connectionIcon(target),
    state: Expanded,
    traits: [
      target && 'open',
      !chosen.from && 'writable',
      target?.demo && 'demo',
      target && !chosen.from && chosen.retiredCluster !== undefined && 'retired',
      fault?.trouble === 'signed-out' && 'signedOut',
      target && canWatch(target) && !isWatched(target) && 'watchable',
      target?.watch && (isWatched(target) ? 'watching' : 'watchEnded'),
      target && hasIncident(target) && 'playable',
    ],
  };
}

function connectionIcon(target: TargetState | undefined): Icon {
  if (!target?.watch) return [target ? 'plug' : 'debug-disconnect'];
  return watchView(target.watch, Date.now()).problem ? ['eye-closed', 'list.warningForeground'] : ['eye'];
}

function sideLook(side: string, { target, cloud }: TargetState): Look {
  if (side === CLUSTER_SIDE) return { label: 'Cluster', icon: ['server-environment'] };
  // The start of a subscription's id tells it apart, and the tooltip has all of it.
  const details = [target.cloud?.account.replace(/^([\da-f]{8})-[\da-f-]{27}$/i, '$1…'), target.cloud?.group];
  return { label: cloud?.accountNoun ?? 'Account', details, icon: ['cloud'] };
}

/** Counts the most urgent verdict, so that a group that could not be judged never looks like a sound one. */
function groupLook(resources: readonly ResourceReport[], isWritable: boolean): Omit<Look, 'label'> {
  const total = formatNumber(resources.length);
  const verdict = resources[0]?.verdict;
  if (!verdict || !needsAttention(verdict)) {
    const retained = resources.filter((resource) => resource.retained);
    if (retained.length === 0) return { details: [total], state: Collapsed };
    return {
      details: [`${formatNumber(retained.length)} retained of ${total}`, perMonth(formatCostOf(retained))],
      state: Expanded,
    };
  }
  const flagged = resources.filter((resource) => resource.verdict === verdict);
  const count = verdict === 'orphan' ? counted(flagged.length, 'orphan') : `${formatNumber(flagged.length)} ${verdict}`;
  return {
    details: [`${count} of ${total}`, perMonth(formatCostOf(flagged))],
    state: Expanded,
    traits: [isWritable && verdict === 'orphan' && 'sweepable'],
  };
}

function resourceLook(resource: ResourceReport, namesKind: boolean, state: TargetState, unticked?: Unticked): Look {
  const { scan, target } = state;
  const { verdict, namespace, holds, cost, portalUrl } = resource;
  const createdAt = parseTime(resource.createdAt);
  const scannedAt = parseTime(scan?.scannedAt);
  const addresses = holds.reduce((total, hold) => total + hold.addresses, 0);

  return {
    label: placedName(resource),
    details: [
      unticked?.has(resource) && 'unticked',
      namesKind && scan?.kinds.find((kind) => kind.name === resource.kind)?.singular,
      namespace !== 'kube-node-lease' && namespace,
      createdAt !== undefined && scannedAt !== undefined && describeAgeOf(scannedAt - createdAt, state),
      addresses > 0 && counted(addresses, 'IP'),
      perMonth(formatCost(cost)),
    ],
    icon: resource.retained ? RETAINED_ICON : VERDICT_LOOKS[verdict].icon,
    traits: [
      'openable',
      canDelete(resource, target) && 'deletable',
      canWrite(target) && 'writable',
      verdict === 'protected' ? 'shielded' : 'protectable',
      portalUrl && 'portal',
      needsAttention(verdict) && claimOf(state, resource) && 'timeline',
    ],
    onClick: 'flotsam.explain',
  };
}

/** Counted in seconds, it would redraw the tree with each update of a watch. */
function describeAgeOf(ms: number, target: TargetState): string {
  return isWatched(target) && ms < 2 * MINUTE ? 'new' : formatDuration(ms);
}

function perMonth(cost: string): string {
  if (cost === 'unknown') return 'cost unknown';
  return cost && `${cost}/mo`;
}

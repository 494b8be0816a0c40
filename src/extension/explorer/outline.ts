import { groupBy } from '../../common/collections.ts';
import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import type { Notice } from '../../common/next-step.ts';
import { compareText } from '../../common/text.ts';
import { troubleOf } from '../../common/trouble.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import type { ErrorData } from '../../protocol/errors.ts';
import { describeIncomplete } from '../../report/coverage.ts';
import { byCost } from '../../report/order.ts';
import { rankFindings } from '../../report/ranking.ts';
import { findingSearch } from '../../report/search.ts';
import { canWrite, needsAttention, VERDICTS_BY_URGENCY } from '../../report/verdicts.ts';
import { inOneStep } from '../../report/views/diagnosis-gaps.ts';
import { describeOutOfDate, diagnosisView } from '../../report/views/diagnosis.ts';
import { describeGaps } from '../../report/wording.ts';
import { causesById } from '../cause-ids.ts';
import type { Connection } from '../connections.ts';
import { causeOf } from '../fault.ts';
import type { SortOrder } from '../settings.ts';
import type { TargetState } from '../targets.ts';
import { changedAtOf, ownFailure } from '../watch-state.ts';
import { filterWithin, passingFilter } from './filter.ts';
import type { Keyed, Row } from './rows.ts';
import { findingRows, holderRows, stuckRow, stuckRows } from './stuck.ts';
import { watchFindingRows, watchRows } from './watch-rows.ts';

/** Short, so that hundreds of orphans of one kind do not push the other kinds out of sight. */
const FIRST_PAGE_ROWS = 5;
export const PAGE_ROWS = 100;

/** How the user has set the view. */
export interface Viewing {
  filter: string;
  sortBy: SortOrder;
  /** By the key of a row: how many more of its resources to show than at first. */
  extraRows: ReadonlyMap<string, number>;
  /** The keys of the selected rows, which new ones never push off their page. */
  selected?: ReadonlySet<string>;
}

export function rootOf({ id, target }: Connection, { filter }: Viewing): Row {
  const resources = target ? passingFilter(target, filter) : [];
  return { type: 'context', key: id, connectionId: id, targetId: target?.id, resources };
}

export function childrenOf(parent: Row, connection: Connection, viewing: Viewing): Row[] {
  const { target } = connection;
  const contents = target
    ? contentsOf(parent, target, { ...viewing, filter: filterWithin(target, viewing.filter) })
    : [whyNotOpen(connection)];
  // A new target starts with rows of its own, so that nothing is selected in it or read for it unasked.
  const prefix = parent.type === 'context' ? (target?.id ?? parent.key) : parent.key;
  return contents.map(([key, content]) => ({
    ...content,
    key: content.type === 'resource' ? key : `${prefix}/${key}`,
    connectionId: connection.id,
    targetId: target?.id,
    parent,
  }));
}

function whyNotOpen({ status, failure }: Connection): Keyed {
  if (failure) return failureNote(failure);
  return note(status === 'connecting' ? 'Connecting…' : 'Not connected. Scan connects it.');
}

function failureNote({ kind, message, fix }: ErrorData): Keyed {
  return ['failure', { type: 'note', tone: 'error', text: message, fix, signedOut: kind === 'signed-out' }];
}

function contentsOf(row: Row, target: TargetState, viewing: Viewing): Keyed[] {
  switch (row.type) {
    case 'context':
      return contextContents(row.resources, target, viewing);
    case 'side':
      return sideContents(row, target, viewing);
    case 'kind': {
      const byVerdict = groupBy(row.resources, ({ verdict, retained }) => (retained ? 'retained' : verdict));
      const spared = VERDICTS_BY_URGENCY.filter((verdict) => verdict !== 'orphan' && byVerdict.has(verdict)).map(
        (verdict): Keyed => [verdict, { type: 'verdict', verdict, resources: byVerdict.get(verdict) ?? [] }],
      );
      const retained = byVerdict.get('retained');
      const flagged = spared.filter(
        ([, content]) => content.type === 'verdict' && needsAttention(content.verdict),
      ).length;
      if (retained) spared.splice(flagged, 0, ['retained', { type: 'retained', resources: retained }]);
      return [...page(row, byVerdict.get('orphan') ?? [], FIRST_PAGE_ROWS, viewing), ...spared];
    }
    case 'retained':
    case 'verdict':
    case 'group':
      return page(row, row.resources, PAGE_ROWS, viewing);
    case 'other-groups': {
      const groups = [...groupBy(row.resources, (resource) => resource.group?.toLowerCase())];
      if (groups.length === 0) return [note(target.wide ? 'Nothing found.' : 'Not read yet.')];
      return groups.map(([key, resources]) => [key, { type: 'group', name: resources[0].group ?? key, resources }]);
    }
    case 'causes':
      return [...causesById(target.causes)].map(([id, cause]) => [id, { type: 'cause', cause }]);
    case 'watch': {
      const rows = watchFindingRows(target, viewing.filter);
      if (rows.length === 0) return [note(viewing.filter ? 'Nothing matches the filter.' : 'None in what it can see.')];
      return cut(rows, PAGE_ROWS + (viewing.extraRows.get(row.key) ?? 0));
    }
    case 'lifecycle':
      return lifecycleContents(row, target, viewing);
    case 'stuck': {
      const rows = stuckRows(target, viewing.filter);
      return cut(rows, PAGE_ROWS + (viewing.extraRows.get(row.key) ?? 0));
    }
    case 'finding':
    case 'holder':
      return holderRows(row);
    case 'coverage':
      return row.coverage.notExamined.map((entry, index) => [String(index), { type: 'unexamined', entry }]);
    default:
      return [];
  }
}

function contextContents(resources: readonly ResourceReport[], target: TargetState, { filter }: Viewing): Keyed[] {
  const { scan, cloud } = target;
  const failure = ownFailure(target);
  const rows = [...(failure ? [failureNote(failure)] : []), ...watchRows(target)];
  if (!scan) return rows.length > 0 ? rows : [note(target.scanning ? 'Scanning…' : 'Not scanned yet.')];

  if (!filter) {
    rows.push(...scan.notices.map((notice, index): Keyed => [`notice/${index}`, note(notice)[1]]));
    if (target.causes.length > 0) rows.push(['causes', { type: 'causes' }]);
  }
  if (!filter || target.diagnosis) rows.push(['lifecycle', { type: 'lifecycle' }]);
  const sideOf = new Map(scan.kinds.map((kind) => [kind.name, kind.side]));
  const bySide = groupBy(resources, (resource) => sideOf.get(resource.kind));
  for (const side of [CLUSTER_SIDE, ...(cloud ? [cloud.side] : [])])
    rows.push([side, { type: 'side', side, resources: bySide.get(side) ?? [] }]);
  if (!filter) rows.push(['coverage', { type: 'coverage', coverage: scan.coverage }]);
  return rows;
}

function sideContents({ side, resources }: Row & { type: 'side' }, target: TargetState, viewing: Viewing): Keyed[] {
  const { scan } = target;
  if (!scan) return [];
  const isCluster = side === CLUSTER_SIDE;
  const home = !isCluster && target.cloud?.canWiden ? target.target.cloud?.group?.toLowerCase() : undefined;
  const isAway = ({ group }: ResourceReport): boolean => !!home && !!group && group.toLowerCase() !== home;
  const away = resources.filter(isAway);
  const byKind = groupBy(away.length > 0 ? resources.filter((each) => !isAway(each)) : resources, ({ kind }) => kind);
  const kinds = scan.kinds.flatMap((kind): Keyed[] => {
    const ofKind = byKind.get(kind.name);
    return ofKind ? [[kind.name, { type: 'kind', kind, resources: ofKind }]] : [];
  });

  const isFiltered = viewing.filter !== '';
  const canWiden = home !== undefined && canWrite(target.target) && !isFiltered;
  const rows = [...gapsOf(scan, side), ...kinds];
  if (canWiden || away.length > 0) rows.push(['other-groups', { type: 'other-groups', resources: away }]);
  if (rows.length === 0) rows.push(note(isFiltered ? 'Nothing matches the filter.' : 'No resources found.'));
  return isCluster ? [...stuckRow(target, viewing.filter), ...rows] : rows;
}

function lifecycleContents(row: Row, target: TargetState, viewing: Viewing): Keyed[] {
  const { diagnosis, diagnosing } = target;
  if (!diagnosis) return [note(diagnosing ? 'Diagnosing…' : 'Not diagnosed yet.')];
  const view = diagnosisView(diagnosis);
  const findings = rankFindings(diagnosis.findings.filter(findingSearch(viewing.filter)));
  const gaps = [...view.gaps.map(inOneStep), ...view.logProblems].map(({ problem, fix }, index): Keyed => [
    `gap/${index}`,
    { type: 'note', tone: 'warning', text: problem, fix },
  ]);
  if (view.identity)
    gaps.unshift(['subject', { type: 'note', tone: 'info', text: view.identity, fix: view.checked.join(' ') }]);
  const outOfDate = describeOutOfDate(diagnosis, { scannedAt: changedAtOf(target) });
  if (outOfDate) gaps.unshift(['out-of-date', { type: 'note', tone: 'warning', text: outOfDate }]);
  const rows = findingRows(findings);
  const shown = PAGE_ROWS + (viewing.extraRows.get(row.key) ?? 0);
  const none = diagnosis.findings.length > 0 ? 'Nothing matches the filter.' : view.headline;
  return [...gaps, ...(rows.length > 0 ? cut(rows, shown) : [note(none)])];
}

/** A list of what went unread would push its cause out of sight, so a source's row starts with the cause. */
function gapsOf({ sources, coverage }: ScanReport, side: string): Keyed[] {
  const ofSide = sources.filter((source) => source.side === side);
  const byTrouble = [...groupBy(ofSide, (source) => troubleOf(source) ?? 'other').values()];
  const notExamined = coverage.notExamined.filter((entry) => (entry.side ?? CLUSTER_SIDE) === side);
  const rows = byTrouble.flatMap((alike) => {
    const trouble = troubleOf(alike[0]);
    const lead = trouble ? `${causeOf(trouble)}. ` : '';
    return describeGaps(alike).map(({ problem, fix }) => ({
      text: lead + problem,
      fix,
      signedOut: trouble === 'signed-out',
    }));
  });
  const unjudged = describeIncomplete({ coverage: { ...coverage, notExamined } }).map(({ problem, fix }) => ({
    text: problem,
    fix,
  }));
  return [...rows, ...unjudged].map((row, index) => [`gap/${index}`, { type: 'note', tone: 'warning', ...row }]);
}

function page(row: Row, resources: readonly ResourceReport[], firstRows: number, viewing: Viewing): Keyed[] {
  const shown = firstRows + (viewing.extraRows.get(row.key) ?? 0);
  const all = sorted(resources, viewing.sortBy);
  // Its parent is no part of it, so that a resource stays selected when its verdict moves it.
  const keyOf = ({ id }: ResourceReport): string => `${row.targetId ?? ''}/resource/${idKey(id)}`;
  const rowOf = (resource: ResourceReport): Keyed => [keyOf(resource), { type: 'resource', resource }];
  const { selected } = viewing;
  const pushedOff = selected?.size ? all.slice(shown).filter((resource) => selected.has(keyOf(resource))) : [];
  const listed = [...all.slice(0, shown), ...pushedOff];
  return all.length <= listed.length + 1
    ? all.map(rowOf)
    : [...listed.map(rowOf), moreRow(shown, all.length - listed.length)];
}

/** A row that says "1 more" would take the place of that one. */
function cut(rows: Keyed[], shown: number): Keyed[] {
  return rows.length <= shown + 1 ? rows : [...rows.slice(0, shown), moreRow(shown, rows.length - shown)];
}

/** Its key changes with each page, or it would stay selected and empty the menu of the next selection. */
function moreRow(shown: number, hidden: number): Keyed {
  return [`more/${shown}`, { type: 'more', hidden }];
}

/** A scan comes sorted by verdict, kind and name. */
function sorted(resources: readonly ResourceReport[], sortBy: SortOrder): readonly ResourceReport[] {
  if (sortBy === 'cost') return resources.toSorted(byCost);
  const undated = '9999';
  if (sortBy === 'age')
    return resources.toSorted((a, b) => compareText(a.createdAt ?? undated, b.createdAt ?? undated));
  return resources;
}

function note(text: Notice): Keyed {
  return ['note', { type: 'note', tone: 'info', text }];
}

import { groupBy } from '../../common/collections.ts';
import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import type { Notice } from '../../common/next-step.ts';
import { compareText } from '../../common/text.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { describeIncomplete } from '../../report/coverage.ts';
import { byCost } from '../../report/order.ts';
import { findingSearch, resourceSearch } from '../../report/search.ts';
import { canWrite, VERDICTS_BY_URGENCY } from '../../report/verdicts.ts';
import { diagnosisView } from '../../report/views/diagnosis.ts';
import type { SortOrder } from '../settings.ts';
import type { TargetState } from '../targets.ts';
import type { Row, RowContent } from './rows.ts';

/** Short, so that hundreds of orphans of one kind do not push the other kinds out of sight. */
const FIRST_PAGE_ROWS = 5;
export const PAGE_ROWS = 100;

/** How the user has set the view. */
export interface Viewing {
  filter: string;
  sortBy: SortOrder;
  /** By the key of a row: how many more of its resources to show than at first. */
  extraRows: ReadonlyMap<string, number>;
}

type Keyed = [key: string, content: RowContent];

export function rootsOf(target: TargetState, { filter }: Viewing): Row[] {
  const { scan, id } = target;
  const sideOf = new Map(scan?.kinds.map((kind) => [kind.name, kind.side]));
  const matching = (scan?.resources ?? []).filter(resourceSearch(filter));
  const bySide = groupBy(matching, (resource) => sideOf.get(resource.kind));
  const sides = [CLUSTER_SIDE, ...(target.cloud ? [target.cloud.side] : [])];
  return sides.map((side) => ({
    type: 'root',
    key: `${id}/${side}`,
    targetId: id,
    side,
    resources: bySide.get(side) ?? [],
  }));
}

export function childrenOf(parent: Row, target: TargetState, viewing: Viewing): Row[] {
  return contentsOf(parent, target, viewing).map(([key, content]) => ({
    ...content,
    key: `${parent.key}/${key}`,
    targetId: target.id,
    parent,
  }));
}

function contentsOf(row: Row, target: TargetState, viewing: Viewing): Keyed[] {
  switch (row.type) {
    case 'root':
      return rootContents(row, target, viewing);
    case 'kind': {
      const byVerdict = groupBy(row.resources, (resource) => resource.verdict);
      const spared = VERDICTS_BY_URGENCY.filter((verdict) => verdict !== 'orphan' && byVerdict.has(verdict)).map(
        (verdict): Keyed => [verdict, { type: 'verdict', verdict, resources: byVerdict.get(verdict) ?? [] }],
      );
      return [...page(row, byVerdict.get('orphan') ?? [], FIRST_PAGE_ROWS, viewing), ...spared];
    }
    case 'verdict':
    case 'group':
      return page(row, row.resources, PAGE_ROWS, viewing);
    case 'other-groups': {
      const groups = [...groupBy(row.resources, (resource) => resource.group?.toLowerCase())];
      if (groups.length === 0) return [note(target.wide ? 'Nothing found.' : 'Not read yet.')];
      return groups.map(([key, resources]) => [key, { type: 'group', name: resources[0].group ?? key, resources }]);
    }
    case 'causes':
      return target.causes.map((cause, index) => [`${cause.code}/${index}`, { type: 'cause', cause }]);
    case 'lifecycle':
      return lifecycleContents(row, target, viewing);
    case 'coverage':
      return row.coverage.notExamined.map((entry, index) => [String(index), { type: 'unexamined', entry }]);
    default:
      return [];
  }
}

function rootContents({ side, resources }: Row & { type: 'root' }, target: TargetState, viewing: Viewing): Keyed[] {
  const { scan, failure } = target;
  const isCluster = side === CLUSTER_SIDE;
  const failed: Keyed[] =
    failure && isCluster
      ? [['failure', { type: 'note', tone: 'error', text: `The scan failed. ${failure.message}`, fix: failure.fix }]]
      : [];
  if (!scan) return failure ? failed : [note(target.scanning ? 'Scanning…' : 'Not scanned yet.')];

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
  const rows = [...failed, ...gapsOf(scan, side)];
  if (isCluster && !isFiltered) {
    rows.push(...scan.notices.map((notice, index): Keyed => [`notice/${index}`, note(notice)[1]]));
    if (target.causes.length > 0) rows.push(['causes', { type: 'causes' }]);
  }
  if (isCluster && (!isFiltered || target.diagnosis)) rows.push(['lifecycle', { type: 'lifecycle' }]);
  rows.push(...kinds);
  if (canWiden || away.length > 0) rows.push(['other-groups', { type: 'other-groups', resources: away }]);
  if (rows.length === 0) rows.push(note(isFiltered ? 'Nothing matches the filter.' : 'Nothing found.'));
  const isLastRoot = side === (target.cloud?.side ?? CLUSTER_SIDE);
  if (isLastRoot && !isFiltered) rows.push(['coverage', { type: 'coverage', coverage: scan.coverage }]);
  return rows;
}

function lifecycleContents(row: Row, { diagnosis, diagnosing }: TargetState, viewing: Viewing): Keyed[] {
  if (!diagnosis) return [note(diagnosing ? 'Diagnosing…' : 'Not diagnosed yet.')];
  const view = diagnosisView(diagnosis);
  const findings = diagnosis.findings.filter(findingSearch(viewing.filter));
  const gaps = [...describeIncomplete(diagnosis), ...view.logProblems].map(({ problem, fix }, index): Keyed => [
    `gap/${index}`,
    { type: 'note', tone: 'warning', text: problem, fix },
  ]);
  const alike = groupBy(
    findings,
    ({ code, object }) => `${code}/${object.kind}/${object.namespace ?? ''}/${object.name}`,
  );
  const rows = [...alike].flatMap(([key, same]) =>
    same.map((finding, index): Keyed => [`${key}/${index}`, { type: 'finding', finding }]),
  );
  const shown = PAGE_ROWS + (viewing.extraRows.get(row.key) ?? 0);
  const none = diagnosis.findings.length > 0 ? 'Nothing matches the filter.' : view.headline;
  return [...gaps, ...(rows.length > 0 ? cut(rows, rows.length, shown) : [note(none)])];
}

function gapsOf({ sources, coverage }: ScanReport, side: string): Keyed[] {
  const ofSide = sources.filter((source) => source.side === side);
  const signedOut = ofSide.some((source) => source.signedOut);
  const notExamined = coverage.notExamined.filter((entry) => (entry.side ?? CLUSTER_SIDE) === side);
  return describeIncomplete({ sources: ofSide, coverage: { ...coverage, notExamined } }).map(
    ({ problem, fix }, index) => [`gap/${index}`, { type: 'note', tone: 'warning', text: problem, fix, signedOut }],
  );
}

function page(row: Row, resources: readonly ResourceReport[], firstRows: number, viewing: Viewing): Keyed[] {
  const shown = firstRows + (viewing.extraRows.get(row.key) ?? 0);
  const rows = sorted(resources, viewing.sortBy)
    .slice(0, shown + 1)
    .map((resource): Keyed => [idKey(resource.id), { type: 'resource', resource }]);
  return cut(rows, resources.length, shown);
}

/** A row that says "1 more" would take the place of that one. */
function cut(rows: Keyed[], total: number, shown: number): Keyed[] {
  // Its key changes with each page, or it would stay selected and empty the menu of the next selection.
  return total <= shown + 1
    ? rows
    : [...rows.slice(0, shown), [`more/${shown}`, { type: 'more', hidden: total - shown }]];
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

import type { Finding } from '../../engine/model/finding.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { PastItem, PastRecord, PastSweep } from '../../engine/sweep/history.ts';
import type { Cause } from '../../lifecycle/diagnosis.ts';
import type { CauseRow, PastDetail, PastRow, ResourceRow, SweepRow } from '../../protocol/panel-data.ts';
import { jsonText } from '../../report/escape.ts';
import { backupInstructions } from '../../report/views/backups.ts';
import { describeInBrief, leakFacts } from '../../report/views/incident.ts';
import { causeFacts } from '../../report/views/past-record.ts';
import { describeOutcomes } from '../../report/wording.ts';

// Reports cut down to what the page draws.

export function resourceRow(resource: ResourceReport, cause?: string): ResourceRow {
  const { id, kind, name, verdict, reason, namespace, otherNamespaces, group, createdAt, holds, cost } = resource;
  return { id, kind, name, verdict, reason, namespace, otherNamespaces, group, createdAt, holds, cost, cause };
}

export function causeRow([id, { resourceIds, inGraceIds, ...cause }]: readonly [string, Cause]): CauseRow {
  return { ...cause, id, resources: resourceIds.length, inGrace: inGraceIds?.length };
}

export function findingsById<Each extends Finding>(findings: readonly Each[]): Map<string, Each> {
  return numbered(findings, ({ code, object }) => [code, object.kind, object.namespace, object.name].join('/'));
}

export function sweepRow(whole: PastSweep, kinds: readonly KindInfo[]): SweepRow {
  const { items, ...sweep } = whole;
  return {
    ...sweep,
    inBrief: describeInBrief(whole, kinds),
    outcomes: describeOutcomes(items.map((item) => ({ ...item, outcome: item.outcome.replace('-', ' ') }))),
  };
}

export function pastRow({ id, kind, name, outcome, reason, fix, at }: PastItem): PastRow {
  return { id, kind, name, outcome, reason, fix, at };
}

export function pastDetail(record: PastRecord): PastDetail {
  const { sweep, item } = record;
  const { id, evidence = [], lastState } = item;
  return {
    sweepId: sweep.id,
    id,
    facts: [...causeFacts(record), ...leakFacts([item])],
    instructions: backupInstructions(item),
    evidence,
    lastState: lastState === undefined ? undefined : jsonText(lastState, 2),
  };
}

/** Ids that stay the same from one diagnosis to the next, so that a selection does. */
function numbered<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item> {
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const key = keyOf(item);
      const count = counts.get(key) ?? 0;
      counts.set(key, count + 1);
      return [`${key}/${count}`, item];
    }),
  );
}

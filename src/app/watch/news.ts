import { idKey } from '../../common/ids.ts';
import { MINUTE } from '../../common/time.ts';
import { isUnwanted } from '../../engine/model/verdict.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import type { LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import { waitsForGrace } from '../../report/verdicts.ts';
import type { WatchNews } from '../../report/watch-documents.ts';
import { findingKey } from './findings.ts';
import { isSuspect } from './suspects.ts';
import type { WatchUpdate } from './update.ts';

/** So that a reader of the stream can tell a quiet cluster from a dead watch. */
const TOTALS_AT_LEAST_EVERY_MS = 5 * MINUTE;

type State = Omit<WatchUpdate, 'events'>;

/** Tells what has changed from one round to the next. What a gap hides has not changed. */
export class News {
  /** Those that need attention, by `idKey`. */
  private readonly resources = new Map<string, ResourceReport>();
  /** With the gaps despite which each could be seen. */
  private readonly findings = new Map<string, { finding: LifecycleFinding; gaps: string[] }>();
  private totals: { text: string; at: number } | undefined;

  since(state: State, now: number): WatchNews[] {
    return [...this.ofResources(state.scanned.report), ...this.ofFindings(state), ...this.ofTotals(state, now)];
  }

  private ofResources({ resources, sources }: ScanReport): WatchNews[] {
    const news: WatchNews[] = [];
    const unseen = new Map(this.resources);
    for (const resource of resources) {
      const key = idKey(resource.id);
      const last = this.resources.get(key);
      unseen.delete(key);
      if (isUndecided(resource) || (!last && !isNotable(resource))) continue;
      const isSame = last?.verdict === resource.verdict && last.uid === resource.uid;
      // It is followed until a line has said that it needs no attention.
      if (isNotable(resource) || isSame) this.resources.set(key, resource);
      else this.resources.delete(key);
      if (!isSame) news.push({ type: 'verdict', resource, previous: last?.verdict });
    }
    for (const [key, resource] of unseen) {
      if (sources.some(({ name, error }) => name === resource.source && error !== undefined)) continue;
      this.resources.delete(key);
      news.push({ type: 'verdict', resource, gone: true });
    }
    return news;
  }

  private ofFindings({ diagnosis, status }: State): WatchNews[] {
    const news: WatchNews[] = [];
    const gaps = status.gaps.map(({ source }) => source);
    const unseen = new Map(this.findings);
    for (const finding of diagnosis.findings) {
      const key = findingKey(finding);
      const last = this.findings.get(key);
      unseen.delete(key);
      // With a new gap it may be seen less well, which is no change in it.
      if (last && !gaps.every((source) => last.gaps.includes(source))) continue;
      this.findings.set(key, { finding, gaps });
      const isSame = last?.finding.severity === finding.severity && last.finding.confidence === finding.confidence;
      if (!isSame) news.push({ type: 'finding', finding });
    }
    for (const [key, last] of unseen) {
      if (!gaps.every((source) => last.gaps.includes(source))) continue;
      this.findings.delete(key);
      news.push({ type: 'resolved', finding: last.finding });
    }
    return news;
  }

  private ofTotals({ scanned, subnets }: State, now: number): WatchNews[] {
    const { complete, summary, coverage } = scanned.report;
    const { orphan, review, blocked, unknown } = summary.verdicts;
    const inGrace = summary.ripening.map(({ count }) => count);
    const text = JSON.stringify([complete, orphan, review, blocked, unknown, inGrace, subnets?.readAt]);
    if (text === this.totals?.text && now - this.totals.at < TOTALS_AT_LEAST_EVERY_MS) return [];
    this.totals = { text, at: now };
    return [{ type: 'scan', complete, summary, coverage, subnets: subnets?.subnets }];
  }
}

function isNotable(resource: ResourceReport): boolean {
  return isUnwanted(resource) || waitsForGrace(resource);
}

/** A gap has its own line, and a resource that is held for another look gets its verdict shortly. */
function isUndecided(resource: ResourceReport): boolean {
  return resource.verdict === 'unknown' || isSuspect(resource);
}

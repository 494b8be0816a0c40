// What the server tells the editor of a watch.
import type { Finding } from '../engine/model/finding.ts';
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import type { Cause, Diagnosis, LifecycleFinding, Timeline } from '../lifecycle/diagnosis.ts';
import type { SubnetsReport } from '../report/subnet-documents.ts';
import type { WatchStatus } from '../report/watch-documents.ts';
import { withPatch, type ListPatch } from '../common/list-patch.ts';

/** Something that began under a watch, however many resources it touches. */
export type WatchIncident = { summary: string } & (
  | { type: 'finding'; finding: Pick<Finding, 'code' | 'object'>; claim?: string }
  /** `resourceId` is one of those that leaked. */
  | { type: 'leak'; resourceId: string }
  | { type: 'subnet' }
);

/** How the newest update differs from the last one that the editor was sent. */
export interface WatchChange {
  /** Counts the watch's updates, those that were skipped too. */
  version: number;
  /** False when only time has passed. */
  hasNews: boolean;
  scan: Omit<ScanReport, 'resources'>;
  resources: ListPatch<ResourceReport>;
  diagnosis: Omit<Diagnosis, 'findings' | 'timelines' | 'causes'>;
  findings: ListPatch<LifecycleFinding>;
  timelines: ListPatch<Timeline>;
  causes: ListPatch<Cause>;
  subnets?: SubnetsReport;
  status: WatchStatus;
  /** Those of skipped updates too. */
  incidents: WatchIncident[];
}

/** The editor's copy of an update. */
export interface Watched {
  scan: ScanReport;
  diagnosis: Diagnosis;
}

export function withChange(before: Watched | undefined, change: WatchChange): Watched {
  const { findings = [], timelines = [], causes = [] } = before?.diagnosis ?? {};
  return {
    scan: { ...change.scan, resources: withPatch(before?.scan.resources ?? [], change.resources) },
    diagnosis: {
      ...change.diagnosis,
      findings: withPatch(findings, change.findings),
      timelines: withPatch(timelines, change.timelines),
      causes: withPatch(causes, change.causes),
    },
  };
}

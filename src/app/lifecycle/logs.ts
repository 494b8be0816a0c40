import { explainError } from '../../common/errors.ts';
import type { Facts } from '../../engine/model/facts.ts';
import type { ScanProgress } from '../../engine/scan/scan.ts';
import { seenItems } from '../../engine/model/source.ts';
import { auditLog } from '../../files/logs/audit-log.ts';
import { karpenterLog } from '../../files/logs/karpenter-log.ts';
import { readLogFile, readLogStream, type ReadOptions } from '../../files/logs/read.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import { podName, pods } from '../../providers/kubernetes/pods.ts';
import type { LogReport } from '../../lifecycle/diagnosis.ts';
import { isKarpenterWorkload } from '../../lifecycle/cluster/karpenter.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { controllerContainer } from '../../lifecycle/cluster/versions.ts';

/** Often enough to look alive, and seldom enough to cost nothing. */
const PROGRESS_STEP_BYTES = 4 * 1024 * 1024;

export interface DiagnoseProgress extends ScanProgress {
  /** Set while a log is read. `done` and `total` then count bytes, and `total` is 0 if it is not known. */
  unit?: 'bytes';
}

export interface LogOptions {
  /** Files of Karpenter's log. Without any, a live cluster's Karpenter pods are read. */
  logs?: readonly string[];
  /** The pods are read even when `logs` names files. */
  alsoPodLogs?: boolean;
  auditLogs?: readonly string[];
  signal?: AbortSignal;
  onProgress?: (progress: DiagnoseProgress) => void;
}

export async function readLogFiles(logIndex: LogIndex, options: LogOptions): Promise<LogReport[]> {
  const files = [
    ...[...new Set(options.logs)].map((path) => ({ path, format: karpenterLog })),
    ...[...new Set(options.auditLogs)].map((path) => ({ path, format: auditLog })),
  ];
  const reports: LogReport[] = [];
  for (const { path, format } of files) {
    reports.push(await readLogFile(path, format, (record) => logIndex.add(record), readOptions(path, options)));
  }
  return reports;
}

export async function readPodLogs(
  logIndex: LogIndex,
  cluster: ClusterConnection,
  facts: Facts,
  options: LogOptions,
): Promise<LogReport[]> {
  const controllers = seenItems(facts.read(pods)).filter(
    ({ metadata, status }) => isKarpenterWorkload(metadata) && status.phase !== 'Pending',
  );
  const reports: LogReport[] = [];
  for (const pod of controllers) {
    const { name, namespace = 'default' } = pod.metadata;
    const log = { name: `pod ${podName(pod)}`, isFile: false };
    try {
      const container = controllerContainer(facts, namespace);
      const bytes = await cluster.openPodLog({ namespace, name, container }, options.signal);
      reports.push(
        await readLogStream(log, bytes, karpenterLog, (record) => logIndex.add(record), readOptions(log.name, options)),
      );
    } catch (error) {
      options.signal?.throwIfAborted();
      reports.push({ name: log.name, lines: 0, unreadableLines: 0, error: explainError(error) });
    }
  }
  return reports;
}

function readOptions(source: string, { signal, onProgress }: LogOptions): ReadOptions {
  let reported = -Infinity;
  return {
    signal,
    onProgress(done, total = 0) {
      if (done - reported < PROGRESS_STEP_BYTES && done !== total) return;
      reported = done;
      onProgress?.({ source, done, total, unit: 'bytes' });
    },
  };
}

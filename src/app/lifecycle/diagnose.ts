import { UserError } from '../../common/errors.ts';
import { CLUSTER_SIDE } from '../../common/ids.ts';
import { isoTime } from '../../common/time.ts';
import { Facts } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import { isGap } from '../../engine/scan/coverage.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { assemble } from '../../lifecycle/assemble.ts';
import { beforeDestroy } from '../../lifecycle/before-destroy.ts';
import { World } from '../../lifecycle/cluster/world.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import { observe } from '../../lifecycle/findings.ts';
import { plainName } from '../../lifecycle/holders/names.ts';
import { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { linkedName } from '../../lifecycle/timelines/links.ts';
import { timelineNameOf } from '../../lifecycle/timelines/subject.ts';
import { objectId } from '../../providers/kubernetes/object.ts';
import { kubeSystem, NAMESPACE_NAME, nodeClaims, nodes } from '../../providers/kubernetes/sources.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { doubtSilentLogs, LOGS_ALONE, withLogs, withRecording, withWatchHint } from './coverage.ts';
import { readLogFiles, readPodLogs, type LogOptions } from './logs.ts';
import { recordingFor } from './recording.ts';
import { followStuck } from './stuck.ts';
import { notFound, subjectOf, withStuck } from './stuck-coverage.ts';
import { confirmedWorld, diagnosisSources, findingsOfCloud } from './world.ts';

export interface DiagnoseOptions extends LogOptions {
  /** An object, as `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
  subject?: string;
  /** Where to look for a subject that has a namespace. */
  namespace?: string;
}

/** Changes nothing in any cluster or cloud. */
export async function diagnose(
  scanner: Scanner,
  options: DiagnoseOptions = {},
): Promise<{ diagnosis: Diagnosis; scanned: Scanned }> {
  const { signal, onProgress } = options;
  const query = options.subject === undefined ? undefined : { name: options.subject, namespace: options.namespace };
  const subject = query && plainName(query.name);
  const { connection } = scanner;
  const scanned = await scanner.scan({ extraSources: diagnosisSources(connection), signal, onProgress });
  const { scan, report } = scanned;

  const logIndex = new LogIndex(namesOfInterest(scan, subject), await recordingFor(scanner, scan));
  const recording = logIndex.recording.report();
  const files = doubtSilentLogs(await readLogFiles(logIndex, options), logIndex);
  const cluster = options.alsoPodLogs || !options.logs?.length ? connection.live?.cluster : undefined;
  const podLogs = cluster ? await readPodLogs(logIndex, cluster, scan.facts, options) : [];

  const world = await confirmedWorld(connection, scan, logIndex, signal);
  const observations = observe(world).map((each) => (connection.live ? each : { ...each, repair: undefined }));
  const cloudFindings = findingsOfCloud(connection, scan, subject).map((each) =>
    connection.live ? each : { ...each, repair: undefined },
  );
  const stuck = await followStuck(connection, { world, observations, cloudFindings, query }, signal);
  const analysis = assemble(world, stuck.observations, {
    subject,
    cloudFindings: [...cloudFindings, ...stuck.findings],
  });
  const isUnknown = analysis.findings.length + analysis.timelines.length + stuck.named.length === 0;
  if (query && isUnknown && !(await isNamespace(scanner, plainName(query.name), signal)))
    throw notFound(query, stuck, connection, recording);

  const coverage = withStuck(
    withRecording(withLogs(report.coverage, { files, podLogs, logIndex }, options), recording),
    stuck,
    connection,
    query,
  );
  const diagnosis: Diagnosis = {
    version: 1,
    // Pod logs are a bonus: many users may not read them, and no finding rests on a line being absent from them.
    complete: report.complete && files.every(({ error }) => error === undefined) && !coverage.notExamined.some(isGap),
    diagnosedAt: report.scannedAt,
    target: report.target,
    sources: report.sources,
    coverage: recording || !connection.live ? coverage : withWatchHint(coverage, analysis.findings),
    notices: report.notices,
    subject: query && subjectOf(query, stuck, analysis.timelines.length > 0 ? diagnosisSources(connection) : []),
    ...analysis,
    logs: [...files, ...podLogs],
    recording,
    beforeDestroy: query || !connection.cloud ? undefined : beforeDestroy(stuck.facts, connection.cloud.side),
  };
  return { diagnosis, scanned };
}

/** What log files show with no cluster at hand. */
export async function diagnoseLogs(options: DiagnoseOptions): Promise<Diagnosis> {
  const subject = options.subject === undefined ? undefined : plainName(options.subject);
  const logIndex = new LogIndex(new Set(subject === undefined ? [] : [subject]));
  const logs = doubtSilentLogs(await readLogFiles(logIndex, options), logIndex, { areAll: true });
  const world = new World({ facts: new Facts(new Map()), now: Date.now(), logIndex });
  if (subject !== undefined && timelineNameOf(world, subject) === undefined) {
    throw new UserError(
      'input',
      `The logs mention no NodeClaim or Node named ${subject}.`,
      'Check the name, or give more logs.',
    );
  }
  return {
    version: 1,
    complete: logs.every(({ error }) => error === undefined),
    diagnosedAt: isoTime(world.now),
    target: { mode: 'files' },
    sources: [],
    coverage: withLogs(LOGS_ALONE, { files: logs, logIndex }, options),
    ...assemble(world, observe(world), { subject }),
    logs,
  };
}

/** The claims and Nodes whose ordinary stories are worth keeping for timelines and causes. */
export function namesOfInterest({ facts, judgements }: Scan, subject?: string): Set<string> {
  const objects = [...seenItems(facts.read(nodeClaims)), ...seenItems(facts.read(nodes))];
  const names = [
    subject,
    ...objects.map(({ metadata }) => metadata.name),
    ...[...judgements.values()].flatMap((judgement) => [judgement.resource.name, linkedName(judgement, 'NodeClaim')]),
  ];
  return new Set(names.filter((name) => name !== undefined));
}

/** For a user who may get a namespace, and not list them. */
async function isNamespace({ connection }: Scanner, name: string, signal?: AbortSignal): Promise<boolean> {
  const cluster = NAMESPACE_NAME.test(name) ? connection.gateways.get(CLUSTER_SIDE) : undefined;
  return (await cluster?.get(kubeSystem, objectId(kubeSystem.type, { name }), signal))?.status === 'found';
}

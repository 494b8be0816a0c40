import { UserError } from '../../common/errors.ts';
import { withOptions } from '../../common/next-step.ts';
import { counted } from '../../common/text.ts';
import type { Coverage, Unexamined } from '../../engine/scan/coverage.ts';
import { auditLog } from '../../files/logs/audit-log.ts';
import { karpenterLog } from '../../files/logs/karpenter-log.ts';
import { DESCRIBE_IS_NO_LOG } from '../../files/logs/parser.ts';
import type { LifecycleFinding, LogReport, RecordingReport } from '../../lifecycle/diagnosis.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { RECORDING_SOURCE } from '../../lifecycle/recording/describe.ts';
import type { LogOptions } from './logs.ts';

const SAYS_NOTHING = 'No line of it records a step in the life of a NodeClaim, Node or Lease.';

const RECORDED_RACES = ['launch-terminate-race', 'node-deleted-before-registered', 'initialized-before-registered'];

export const LOGS_ALONE: Coverage = {
  examined: [],
  notExamined: [{ type: 'left-out', what: 'the cluster and its cloud', why: 'Only logs were read.' }],
};

/** An empty file is an error. So are files that say nothing, where they are all there is to go by. */
export function doubtSilentLogs(files: readonly LogReport[], logIndex: LogIndex, { areAll = false } = {}): LogReport[] {
  // Going on would deny that the very object which it describes is mentioned.
  if (areAll && files[0] && files.every(({ error }) => error === DESCRIBE_IS_NO_LOG))
    throw new UserError('input', `Cannot read ${files[0].name}.`, DESCRIBE_IS_NO_LOG);
  const fix = 'Check that the command which wrote it succeeded, and that it covers the right pods and time.';
  return files.map((log) => {
    if (log.error !== undefined) return log;
    if (log.lines === 0) return { ...log, error: `It is empty. ${fix}` };
    return areAll && logIndex.logNames.size === 0 ? { ...log, error: `${SAYS_NOTHING} ${fix}` } : log;
  });
}

/** A file of the recording that cannot be read may hold the race, so it is a gap. */
export function withRecording(coverage: Coverage, recording: RecordingReport | undefined): Coverage {
  if (!recording) return coverage;
  const [first, ...others] = recording.problems.filter(({ isGap }) => isGap);
  if (!first) return { ...coverage, examined: [...coverage.examined, RECORDING_SOURCE] };
  const more = others.length > 0 ? ` ${counted(others.length, 'more file')} of it could not be read either.` : '';
  const unread: Unexamined = { type: 'unreadable', what: 'the recording', why: first.error + more, fix: first.fix };
  return { ...coverage, notExamined: [...coverage.notExamined, unread] };
}

/** With no recording, a race that is left in doubt is a reason to make one. */
export function withWatchHint(coverage: Coverage, findings: readonly LifecycleFinding[]): Coverage {
  if (!findings.some(({ code, confidence }) => RECORDED_RACES.includes(code) && confidence !== 'proven'))
    return coverage;
  const fix = 'Watch the cluster to prove the race when it next happens.';
  const none: Unexamined = { type: 'left-out', what: 'a recording', why: 'No watch has made one.', fix };
  return { ...coverage, notExamined: [...coverage.notExamined, none] };
}

/** Adds the two sorts of log to what a scan covers. Pods' logs are a bonus, so no trouble with them is a gap. */
export function withLogs(
  { examined, notExamined }: Coverage,
  {
    files,
    podLogs = [],
    logIndex,
  }: { files: readonly LogReport[]; podLogs?: readonly LogReport[]; logIndex: LogIndex },
  { auditLogs = [] }: LogOptions,
): Coverage {
  const logs = [...files, ...podLogs];
  const isAudit = ({ name }: LogReport): boolean => auditLogs.includes(name);
  const sorts = [
    { name: 'karpenter-log', format: karpenterLog, option: 'logs', given: logs.filter((log) => !isAudit(log)) },
    { name: 'audit-log', format: auditLog, option: 'auditLog', given: logs.filter(isAudit) },
  ];
  const isOfUse = ({ name, error }: LogReport): boolean => error === undefined && logIndex.logNames.has(name);
  const missing = sorts.filter(({ given }) => given.length === 0);
  const ofMissing = missing.map(({ format, option }): Unexamined => ({
    type: 'left-out',
    what: `the ${format.title}`,
    why: 'None was given.',
    fix: withOptions('It would add to the timelines.', option),
  }));
  const ofUseless = logs
    .filter((log) => !isOfUse(log) && (files.includes(log) || !podLogs.some(isOfUse)))
    .map((log): Unexamined => ({
      type: log.error !== undefined && files.includes(log) ? 'unreadable' : 'left-out',
      what: log.name,
      why: log.error ?? SAYS_NOTHING,
    }));
  return {
    examined: [...examined, ...sorts.filter(({ given }) => given.some(isOfUse)).map(({ name }) => name)],
    notExamined: [...notExamined, ...ofUseless, ...ofMissing],
  };
}

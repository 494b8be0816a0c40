import type { Connection } from 'vscode-languageserver/node.js';
import {
  diagnose,
  doctor,
  exploreRaces,
  likelyCauses,
  listContexts,
  readHistory,
  writeSnapshot,
  type Scanned,
} from '../app/index.ts';
import { urgency } from '../engine/scan/report.ts';
import type { ScanProgress } from '../engine/scan/scan.ts';
import { formatNumber } from '../common/text.ts';
import type { Cause, Diagnosis } from '../lifecycle/diagnosis.ts';
import type { TargetInfo } from '../protocol/messages.ts';
import { aimRemedies } from '../report/commands.ts';
import { serve } from './calls.ts';
import type { OpenTarget, Sessions } from './sessions.ts';

const BYTES_PER_MEGABYTE = 1e6;

/** The requests that change nothing in any cluster or cloud. */
export function serveTargets(connection: Connection, sessions: Sessions): void {
  serve(connection, 'flotsam/contexts', (choice) => {
    sessions.assertTrusted();
    return listContexts(choice, sessions.env);
  });

  serve(connection, 'flotsam/connect', async (params, { signal }) => infoOf(await sessions.open(params, signal)));

  serve(connection, 'flotsam/disconnect', async ({ targetId }) => {
    await sessions.close(targetId);
    return null;
  });

  serve(connection, 'flotsam/scan', ({ targetId, wide, background }, call) =>
    sessions.run(targetId, { ...call, background }, async (signal) => {
      const target = sessions.get(targetId);
      const onProgress = (progress: ScanProgress): void => call.progress(describeProgress(progress));
      const scanned = await target.session.scan({ wide, signal, onProgress });
      const identities = await target.session.identities();
      target.shown = scanned.report;
      sessions.announce(targetId);
      return { report: scanned.report, causes: causesOf(scanned, target.diagnosis), identities };
    }),
  );

  serve(connection, 'flotsam/livePrices', async ({ targetId }) => {
    const target = sessions.get(targetId);
    const report = await target.session.withLivePrices();
    if (!report || report.scannedAt !== target.shown?.scannedAt) return null;
    target.shown = report;
    return report;
  });

  serve(connection, 'flotsam/diagnose', ({ targetId, subject, logs = [], auditLogs = [] }, call) =>
    sessions.run(targetId, call, async (signal) => {
      const target = sessions.get(targetId);
      const diagnosis = await diagnose(target.session, {
        subject,
        logs: [...logs],
        auditLogs: [...auditLogs],
        signal,
        onProgress: (progress) => call.progress(describeProgress(progress)),
      });
      target.diagnosis = withAimedRemedies(diagnosis, target);
      sessions.announce(targetId);
      return target.diagnosis;
    }),
  );

  serve(connection, 'flotsam/doctor', ({ targetId }, call) =>
    sessions.run(targetId, call, (signal) => doctor(sessions.get(targetId).session, signal)),
  );

  serve(connection, 'flotsam/fetch', ({ targetId, ...object }, call) =>
    sessions.run(targetId, call, (signal) => sessions.get(targetId).session.fetch(object, signal)),
  );

  serve(connection, 'flotsam/saveSnapshot', ({ targetId, path, wide }, call) =>
    sessions.run(targetId, call, async (signal) => {
      const onProgress = (progress: ScanProgress): void => call.progress(describeProgress(progress));
      const { complete } = await writeSnapshot(sessions.get(targetId).session, path, { wide, signal, onProgress });
      return { complete };
    }),
  );

  serve(connection, 'flotsam/races', ({ switches }) => exploreRaces(switches));
  serve(connection, 'flotsam/history', (query) => readHistory(sessions.env, query));
}

/** The editor's target is often not the terminal's current context. */
function withAimedRemedies(diagnosis: Diagnosis, { session }: OpenTarget): Diagnosis {
  const context = session.target.mode === 'files' ? undefined : session.target.cluster?.name;
  return aimRemedies({ ...session.options, context }, diagnosis);
}

/** A diagnosis has logs to go by, so its causes stand for as long as they are about the same resources. */
function causesOf(scanned: Scanned, diagnosis: Diagnosis | undefined): Cause[] {
  const likely = likelyCauses(scanned);
  if (!diagnosis) return likely;
  const explained = new Set(diagnosis.causes.flatMap((cause) => cause.resourceIds));
  const remaining = scanned.report.resources.filter(
    ({ id, verdict }) => explained.has(id) && urgency(verdict) > urgency('protected'),
  );
  const isCurrent =
    remaining.length === explained.size && likely.every((cause) => cause.resourceIds.every((id) => explained.has(id)));
  return isCurrent ? diagnosis.causes : likely;
}

function infoOf({ id, label, session }: OpenTarget): TargetInfo {
  const { demo } = session.connection;
  const { target, cloud } = session;
  return { id, label, target, cloud, demo: demo && { contexts: demo.contexts, env: demo.env } };
}

function describeProgress({ source, done, total, unit }: ScanProgress & { unit?: string }): string {
  if (unit === 'bytes') return `Reading ${source} (${formatNumber(Math.round(done / BYTES_PER_MEGABYTE))} MB)`;
  return `Reading ${source} (${done + 1} of ${total})`;
}

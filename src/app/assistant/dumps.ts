import { stat } from 'node:fs/promises';
import { dumpProblems } from '../../assistant/dump-problems.ts';
import type { Locator } from '../../assistant/locator.ts';
import { checkManifests } from '../../assistant/manifests/check.ts';
import type { DocumentProblem } from '../../assistant/problem.ts';
import { UserError } from '../../common/errors.ts';
import type { Policy } from '../../engine/model/policy.ts';
import { judgeAll } from '../../engine/scan/scan.ts';
import { readDump } from '../../files/dumps/dump.ts';
import { inSlices, pause } from '../../files/dumps/slices.ts';
import { findingsInFacts } from '../../lifecycle/findings.ts';
import { captureOf } from '../offline/connect.ts';

export interface DumpContext {
  /** Left out for a document that has never been saved. */
  path?: string;
  loadPolicy(): Promise<Policy>;
  signal?: AbortSignal;
}

/** The problems of a manifest, a dump or a snapshot: the same rules as `--from` runs, on the text as it stands. */
export async function objectProblems(locator: Locator, context: DumpContext): Promise<DocumentProblem[]> {
  const { path, signal } = context;
  const dump = await inSlices(readDump(locator.text), signal);
  const inManifests = await inSlices(checkManifests(dump, locator), signal);

  const saved = path === undefined ? undefined : await stat(path).catch(() => undefined);
  const file = { ...dump, path: 'This file', modifiedAt: saved?.mtimeMs ?? Date.now() };
  const capture = await captureOf({ files: [file], leftOut: [] }, {}, signal).catch(unlessUsersFault);
  if (!capture) return inManifests;

  const { inventory, capturedAt, kinds, cloud, recorded } = capture;
  // Without the policy, a protected resource would be shown as an orphan.
  const policy = await context.loadPolicy().catch(unlessUsersFault);
  const facts = inventory.facts();
  const scan = judgeAll(facts, capturedAt, {
    target: { ...capture.target, mode: 'files' },
    // Binding a kind costs as much with nothing to judge.
    kinds: kinds.filter(({ candidates }) => inventory.entries(candidates).length > 0),
    settings: {
      policy: policy ?? { protections: [], prices: new Map() },
      firstSeenAt: (uid, now) => recorded?.firstSeen.get(uid) ?? now,
      lastUsedAt: (uid) => recorded?.lastUsed?.get(uid),
    },
    deletedUids: recorded?.deletedUids ?? new Set(),
  });
  await pause(signal);
  const findings = [...findingsInFacts(facts, capturedAt), ...(cloud?.lifecycle?.findings(scan) ?? [])];
  const results = { inventory, findings, judgements: policy ? [...scan.judgements.values()] : [] };
  return [...inManifests, ...(await inSlices(dumpProblems(results, inManifests, locator), signal))];
}

/** A document that is half typed, or holds nothing of interest, is no error. */
function unlessUsersFault(error: unknown): undefined {
  if (error instanceof UserError) return undefined;
  throw error;
}

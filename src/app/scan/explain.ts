// An explanation that outlives its resource: what the scan shows, and what the journal has under the same name.
import type { Environment } from '../../common/environment.ts';
import { explainError, UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { nextStep } from '../../common/next-step.ts';
import { lastSegment, listed } from '../../common/text.ts';
import type { Target } from '../../engine/model/target.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { PastItem, PastRecord } from '../../engine/sweep/history.ts';
import type { Explanation } from '../../report/documents.ts';
import { describeHistoryGaps } from '../../report/views/history.ts';
import { wasCarriedOut } from '../../report/views/incident.ts';
import { describeTarget } from '../../report/wording.ts';
import { streamHistoryOfName } from '../sweep/find-past.ts';
import { isSameCluster } from '../sweep/history.ts';
import { explanationOf } from './explanation.ts';
import type { Scanned } from './scanner.ts';
import { matchResources, notFound } from './select.ts';

/** A week of `--every 5m`. Beside a live resource the past is an aside, and not worth reading years of journals. */
const DEPTH_BESIDE_LIVE = 2000;

interface Found {
  records: PastRecord[];
  /** The other targets that have swept something of that name. */
  elsewhere: Set<string>;
  problems: string[];
}

/** `kinds` are those that the user narrowed the scan to. */
export async function explain(
  env: Environment,
  scanned: Scanned,
  nameOrId: string,
  kinds?: readonly string[],
): Promise<Explanation> {
  const { report } = scanned;
  const live = matchResources(report, nameOrId);
  const depth = live.length > 0 ? DEPTH_BESIDE_LIVE : undefined;
  const isWanted = (item: PastItem): boolean => isWithin(item, scanned, kinds);
  const { records, elsewhere, problems } = await search(env, report.target, nameOrId, { depth, isWanted });
  if (live.length === 0 && records.length === 0) {
    const error = notFound(report, nameOrId);
    if (elsewhere.size === 0 && problems.length === 0) throw error;
    const hint = elsewhere.size > 0 ? [`The journal has that name only for ${listed([...elsewhere])}.`] : [];
    const fix =
      hint.length > 0 && error.kind === 'input'
        ? nextStep('Look it up there by name.', { type: 'history' })
        : error.fix;
    throw new UserError(error.kind, [error.message, ...hint, ...problems].join(' '), fix);
  }
  const explanation = explanationOf(scanned, live);
  const { resources } = scanned.narrowed?.wholeReport ?? report;
  return {
    ...explanation,
    notices: [...explanation.notices, ...problems],
    past: records.map((record) => ({ ...record, note: relate(record.item, resources, report.target) })),
  };
}

/** One record for each resource that has borne the name: that of its delete, or else of the last try. */
async function search(
  env: Environment,
  target: Target,
  nameOrId: string,
  { depth, isWanted }: { depth?: number; isWanted: (item: PastItem) => boolean },
): Promise<Found> {
  const records = new Map<string, PastRecord>();
  const [elsewhere, unreadable, problems] = [new Set<string>(), [] as string[], [] as string[]];
  try {
    for await (const part of streamHistoryOfName(env, nameOrId, { depth })) {
      if ('unreadable' in part) {
        unreadable.push(part.unreadable);
        continue;
      }
      const { items, ...sweep } = part.sweep;
      if (!isOwn(sweep.target, target)) elsewhere.add(describeTarget(sweep.target));
      else if (items.some(isWanted)) {
        for (const full of [...part.itemsInFull()].filter(isWanted)) {
          const item = { ...full, lastState: undefined, takenStates: undefined };
          const key = `${item.kind} ${item.uid ?? item.id}`;
          records.set(key, mostTelling(records.get(key), { sweep, item }));
        }
      }
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problems.push(explainError(error));
  }
  return {
    records: [...records.values()],
    elsewhere,
    problems: [...problems, ...describeHistoryGaps(unreadable, undefined)],
  };
}

/** A second run finds gone what an interrupted one sent a request for. The first has the evidence, and the snapshot. */
function mostTelling(newer: PastRecord | undefined, older: PastRecord): PastRecord {
  if (!newer) return older;
  const wasSent = ({ item }: PastRecord): boolean => item.evidence !== undefined;
  const isOlder = !wasCarriedOut(newer.item) && (wasCarriedOut(older.item) || (wasSent(older) && !wasSent(newer)));
  const [chosen, other] = isOlder ? [older, newer] : [newer, older];
  return { ...chosen, item: { ...chosen.item, backup: chosen.item.backup ?? other.item.backup } };
}

/** Every demo starts afresh. Files may not say whose they are, and then only their cloud scope can. */
function isOwn(swept: Target, target: Target): boolean {
  if (swept.mode === 'demo' || target.mode === 'demo') return false;
  const scopeOf = ({ cloud }: Target): string | undefined =>
    cloud && idKey(JSON.stringify([cloud.side, cloud.account, cloud.group]));
  const [left, right] = [scopeOf(swept), scopeOf(target)];
  if (left !== undefined && right !== undefined && left !== right) return false;
  const isPinned = (target.retiredCluster ?? target.cluster?.uid) !== undefined;
  return isPinned ? isSameCluster(swept, target) : right !== undefined && left === right;
}

/** A journal has only the names of subnets. */
function isWithin(item: PastItem, { narrowed }: Scanned, kinds: readonly string[] = []): boolean {
  const { subnet, namespace } = narrowed?.by ?? {};
  return (
    (kinds.length === 0 || [item, ...(item.takes ?? [])].some(({ kind }) => kinds.includes(kind))) &&
    (namespace === undefined || item.namespace === namespace) &&
    (subnet === undefined || (item.holds ?? []).some((hold) => idKey(hold.subnet) === idKey(lastSegment(subnet))))
  );
}

function relate(item: PastItem, resources: readonly ResourceReport[], { mode }: Target): string | undefined {
  const now = resources.find(({ id }) => idKey(id) === idKey(item.id));
  const lister = mode === 'files' ? 'The files list' : 'The scan lists';
  if (!now)
    return wasCarriedOut(item) ? undefined : `${mode === 'files' ? 'The files do' : 'The scan does'} not list it.`;
  if (now.uid !== undefined && now.uid !== item.uid)
    return `${lister} another resource of this name, with another unique id.`;
  if (item.outcome !== 'deleted') return undefined;
  return mode === 'files' ? 'The files still list it.' : 'The scan still lists it: an index can lag.';
}

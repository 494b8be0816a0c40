import { UserError } from '../../common/errors.ts';
import { UNPINNED } from '../../common/refusals.ts';
import { idKey } from '../../common/ids.ts';
import { isoTime, SECOND } from '../../common/time.ts';
import type { PriceTable } from '../model/cost.ts';
import { valueOf, type Facts, type Question } from '../model/facts.ts';
import type { Kind, Predecessor, Progress, Write } from '../model/kind.ts';
import { gatewayFor, type Clock, type Readers } from '../model/ports.ts';
import type { Fetched, Item } from '../model/source.ts';
import { anotherClusterAnswers } from '../model/target.ts';
import type { Check } from '../model/verdict.ts';
import { judge, type Judgement, type JudgeSettings } from '../scan/judge.ts';
import { putQuestions } from '../scan/questions.ts';
import { judgingTime, readInOrder } from '../scan/read.ts';
import type { Scan } from '../scan/scan.ts';
import { backupCost } from './backup-cost.ts';
import type { PlanItem } from './plan.ts';
import type { ItemOutcome } from './result.ts';

/** How old evidence may be when a request leaves. */
export const MAX_EVIDENCE_AGE_MS = 10 * SECOND;

/** Leave to send one write. Only its type is exported, so nothing but a re-check can make one. */
class Clearance {
  readonly #gatheredAt: number;

  constructor(
    readonly item: PlanItem,
    readonly write: Write,
    readonly evidence: Check[],
    readonly states: LastStates,
    gatheredAt: number,
  ) {
    this.#gatheredAt = gatheredAt;
  }

  isFresh(now: number): boolean {
    // A clock that was set back says nothing about age.
    return now >= this.#gatheredAt && now - this.#gatheredAt <= MAX_EVIDENCE_AGE_MS;
  }

  /** Leave to record that this write failed, where its kind does so. */
  toRecordFailure(reason: string, now: number): Clearance | undefined {
    const record = this.write.onFailure?.(reason);
    return record && new Clearance(this.item, record, this.evidence, this.states, now);
  }
}

export type { Clearance };

export interface RecheckContext {
  /** Gives the target and the binding. No verdict of it is reused. */
  scan: Scan;
  gateways: Readers;
  clock: Clock;
  /** Loaded for every batch, so that protection added after the plan wins. Throws if the policy is broken. */
  loadSettings(): Promise<JudgeSettings>;
  /** The UID of the cluster that answers now. Throws if it cannot be read. */
  readClusterUid(signal?: AbortSignal): Promise<string>;
  /** For the snapshots that a sweep makes. */
  prices?: readonly PriceTable[];
  /** Only then are an item's predecessors taken to be gone without being seen to be. */
  isDryRun?: boolean;
}

export interface RecheckItem extends Progress {
  item: PlanItem;
  /** What has gone before it in this sweep. `ids` are by `idKey`, and `at` is when the last went. */
  gone?: { ids: ReadonlySet<string>; predecessors: readonly Predecessor[]; at: number };
}

export type Recheck =
  | { status: 'cleared'; clearance: Clearance; reason: string; read: Predecessor }
  /** It would be cleared if its predecessors had gone. That gives no clearance. */
  | { status: 'foreseen'; write: Write; reason: string; read: Predecessor }
  | { status: 'gone' }
  /** `ripensAt` is set when only its grace stands in the way, and `heldBy` when only those resources do. */
  | {
      status: 'held';
      itemOutcome: ItemOutcome;
      ripensAt?: number;
      heldBy?: readonly string[];
      policyQuestion?: Question;
    };

type Held = Recheck & { status: 'held' };

/** Reads a batch of one kind afresh, then its owners, and judges it by the rule that the scan used. */
export async function recheck<S extends RecheckItem>(
  kind: Kind,
  batch: readonly S[],
  context: RecheckContext,
  signal?: AbortSignal,
): Promise<[S, Recheck][]> {
  const gateway = gatewayFor(kind.candidates.side, context.gateways);
  const gatheredAt = context.clock.now();
  const [candidates] = await Promise.all([
    Promise.all(
      batch.map(async (subject) => ({ subject, fetched: await gateway.get(kind.candidates, subject.item.id, signal) })),
    ),
    assertSameCluster(context, signal),
  ]);
  const items = candidates.flatMap(({ fetched }) => (fetched.status === 'found' ? [fetched.item] : []));
  const listed = await readWitnesses(kind, items, context, signal);
  const facts = await putQuestions(listed, questionsOf(kind, candidates, listed, context), context.gateways, signal);
  const [settings] = await Promise.all([context.loadSettings(), assertSameCluster(context, signal)]);
  const decideAll = (known: Facts): [S, Recheck][] =>
    candidates.map(({ subject, fetched }) => [
      subject,
      decide(kind, subject, fetched, { ...context, facts: known, settings, gatheredAt }),
    ]);
  // Only now is the policy known, and with it what it needs read.
  const decided = decideAll(facts);
  const open = decided.flatMap(([, result]) => (result.status === 'held' ? (result.policyQuestion ?? []) : []));
  return open.length === 0 ? decided : decideAll(await putQuestions(facts, open, context.gateways, signal));
}

function questionsOf(
  kind: Kind,
  candidates: readonly { subject: RecheckItem; fetched: Fetched }[],
  facts: Facts,
  { scan, clock }: RecheckContext,
): Question[] {
  const context = {
    facts,
    binding: scan.bindings.get(kind),
    target: scan.target,
    now: judgingTime(clock.now(), facts),
  };
  return candidates.flatMap(({ subject, fetched }) => {
    if (fetched.status !== 'found') return [];
    const { absences = [], questions = [] } = kind.judge(fetched.item, {
      ...context,
      predecessors: subject.gone?.predecessors,
    });
    return [...absences, ...questions];
  });
}

function readWitnesses(kind: Kind, items: Item[], context: RecheckContext, signal?: AbortSignal): Promise<Facts> {
  const sources = items.length > 0 ? kind.witnesses.map((witness) => witness.source) : [];
  return readInOrder(sources, { gateways: context.gateways, target: context.scan.target }, async (gateway, source) => {
    const witness = kind.witnesses.find((each) => each.source === source);
    if (!witness?.only) return { reading: await gateway.listDirectly(source, undefined, signal) };
    const ids = [...new Set(items.flatMap((item) => witness.only?.(item) ?? []))];
    const reading =
      ids.length > 0 ? await gateway.listDirectly(source, ids, signal) : { status: 'ok' as const, items: [] };
    return { reading, covers: new Set(ids.map(idKey)) };
  });
}

/** In another cluster every owner would look gone. Asked before and after the owners are read. */
async function assertSameCluster(context: RecheckContext, signal?: AbortSignal): Promise<void> {
  const { cluster, retiredCluster } = context.scan.target;
  if (retiredCluster !== undefined) return;
  if (context.scan.isUnconfirmed) {
    throw new UserError('refused', 'The scan could not confirm which cluster answered it.', 'Scan again.');
  }
  if ((await context.readClusterUid(signal)) === cluster?.uid) return;
  throw cluster?.uid === undefined ? new UserError(...UNPINNED) : anotherClusterAnswers();
}

interface Gathered extends Pick<RecheckContext, 'scan' | 'prices' | 'isDryRun'> {
  facts: Facts;
  settings: JudgeSettings;
  gatheredAt: number;
}

function decide(
  kind: Kind,
  subject: RecheckItem,
  fetched: Fetched,
  { scan, prices = [], isDryRun, facts, settings, gatheredAt }: Gathered,
): Recheck {
  if (fetched.status === 'missing') return { status: 'gone' };
  if (fetched.status !== 'found') {
    const reason = `Could not read it again. ${fetched.error}`;
    return {
      status: 'held',
      itemOutcome: { outcome: 'skipped', verdict: 'unknown', refused: true, reason, fix: fetched.fix },
    };
  }

  const { item, gone } = subject;
  const resource = kind.describe(fetched.item, scan.target);
  if (resource?.uid !== item.uid) return changed('It was created again under the same name after the plan was made.');
  if (idKey(resource.name) !== idKey(item.name)) {
    const reason = `The plan calls it ${item.name}, but it is ${resource.name}.`;
    return { status: 'held', itemOutcome: { outcome: 'skipped', refused: true, reason, fix: 'Make a new plan.' } };
  }

  // Azure dates a NIC or an address only in the scan's list, not in a direct read.
  const scanned = scan.judgements.get(idKey(item.id))?.resource;
  const listed = scanned?.uid === resource.uid ? scanned : undefined;
  const times = { createdAt: resource.createdAt ?? listed?.createdAt, changedAt: listed?.changedAt };
  const now = judgingTime(gatheredAt, facts, fetched.serverTime);
  const context = {
    facts,
    binding: scan.bindings.get(kind),
    target: scan.target,
    now,
    predecessors: gone?.predecessors,
  };
  const assumedGone = isDryRun ? gone?.ids : undefined;
  const succession = { wasHoldersOwn: gone !== undefined && item.isHoldersOwn, assumedGone };
  const judgement = judge(kind, fetched.item, { ...resource, ...times }, context, settings, succession);

  const held = holdBack(judgement, item, gatheredAt - now);
  if (held) return { ...held, policyQuestion: judgement.policyQuestion };
  if (judgement.absences?.some((absence) => !facts.answerTo(absence)))
    return changed('Its owners were not all asked for by name.');
  const next = kind.nextWrite(fetched.item, { ...context, lastUsedAt: settings.lastUsedAt }, subject);
  const write = next.backup
    ? { ...next, backup: { ...next.backup, cost: backupCost(kind, fetched.item, prices) } }
    : next;
  const cleared = { reason: judgement.reason, read: { kind: kind.name, item: fetched.item } };
  if (assumedGone) return { status: 'foreseen', write, ...cleared };
  const states = { state: fetched.raw, takenStates: takenItems(kind, judgement, facts) };
  const clearance = new Clearance(item, write, judgement.checks, states, gatheredAt);
  return { status: 'cleared', clearance, ...cleared };
}

function takenItems({ witnesses }: Kind, { takes }: Judgement, facts: Facts): Item[] | undefined {
  const items = takes?.flatMap(({ id }) => witnesses.flatMap(({ source }) => valueOf(facts.byId(source, id)) ?? []));
  return items?.length ? items : undefined;
}

function holdBack(judgement: Judgement, item: PlanItem, clockLeadMs: number): Held | undefined {
  const { verdict, reason, resource, partOf, pending, takes = [] } = judgement;
  const isAwaitedReview = item.verdict === 'review' && item.notBefore !== undefined && pending?.heldBy.length === 0;
  const graceEndsAt = isAwaitedReview ? pending.notBefore : judgement.ripensAt;
  if (graceEndsAt !== undefined && resource.revision === item.revision) {
    const ripensAt = graceEndsAt + clockLeadMs;
    return {
      status: 'held',
      ripensAt,
      itemOutcome: { outcome: 'deferred', verdict, reason, retryAt: isoTime(ripensAt) },
    };
  }
  if (verdict !== 'orphan' && !(verdict === 'review' && item.verdict === 'review')) {
    return {
      status: 'held',
      heldBy: pending?.heldBy,
      itemOutcome: { outcome: 'skipped', verdict, reason, refused: verdict === 'unknown' || undefined },
    };
  }
  if (resource.revision !== item.revision) return changed('It has changed since the plan was made.');
  // It may have been chosen by its subnet.
  const moved = [resource, ...takes]
    .flatMap(({ holds = [] }) => holds)
    .find(({ subnet }) => item.holds.length > 0 && !item.holds.some((hold) => idKey(hold.subnet) === idKey(subnet)));
  if (moved) return changed(`It is now in subnet ${moved.subnet}, which the plan does not list.`);
  if (partOf) return changed(`It now goes only together with ${partOf.name}.`);

  const unplanned = takes.find(
    (taken) => !item.takes.some((planned) => idKey(planned.id) === idKey(taken.id) && planned.uid === taken.uid),
  );
  return unplanned && changed(`Deleting it would now take ${unplanned.name} too, which the plan does not list.`);
}

function changed(reason: string): Held {
  return { status: 'held', itemOutcome: { outcome: 'skipped', reason, fix: 'Scan again to judge it afresh.' } };
}

export interface LastStates {
  /** The resource in full, as just read. */
  state: unknown;
  /** What goes with it, in the fields that Flotsam reads. */
  takenStates?: unknown[];
}

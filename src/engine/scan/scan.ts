import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import { Facts, type Question } from '../model/facts.ts';
import { sourcesOf, type Kind } from '../model/kind.ts';
import type { Clock, ListOptions, Readers } from '../model/ports.ts';
import { gapOf, seenItems, type Source } from '../model/source.ts';
import { anotherClusterAnswers, type Target } from '../model/target.ts';
import { isInQuestion, judge, type Judgement, type JudgeSettings } from './judge.ts';
import { tellProtectedHolders } from './protected-holders.ts';
import { putQuestions } from './questions.ts';
import { judgingTime, readInOrder } from './read.ts';
import { shareVerdicts } from './shared-verdicts.ts';
import { unjudgedKindsOf, type UnjudgedKinds } from './unjudged.ts';

/** A scan asks by name about every machine, and about this many of each other kind. The re-check asks about all. */
const MOST_ASKED_OF_A_KIND = 100;
const PART_OF = 'Part of';

export interface ScanRequest extends ListOptions {
  target: Target;
  kinds: readonly Kind[];
  /** Read as well, for those who look at the facts afterwards. */
  extraSources?: readonly Source[];
  gateways: Readers;
  clock: Clock;
  settings: JudgeSettings;
  /** Unique ids that the journal records as deleted. An index may go on listing them for a while. */
  deletedUids: ReadonlySet<string>;
  /** The UID of the cluster that answers now. Left out where no cluster is connected. */
  readClusterUid?: (signal?: AbortSignal) => Promise<string>;
  onProgress?: (progress: ScanProgress) => void;
}

export interface ScanProgress {
  /** The source that is being read. */
  source: string;
  done: number;
  total: number;
}

export interface Scan {
  target: Target;
  kinds: readonly Kind[];
  /** The time that ages were counted to. */
  now: number;
  facts: Facts;
  bindings: ReadonlyMap<Kind, unknown>;
  /** By `idKey`. */
  judgements: ReadonlyMap<string, Judgement>;
  unjudged: readonly UnjudgedKinds[];
  /** How many Nodes are live. Left out where no rule read them. */
  liveNodes?: number;
  /** It could not be told which cluster answered, so no delete may rest on its bindings. */
  isUnconfirmed?: boolean;
}

export async function scan(request: ScanRequest): Promise<Scan> {
  const { signal, wide } = request;
  const needed = new Set([...sourcesOf(request.kinds), ...(request.extraSources ?? [])]);
  const sources = [...new Set([...needed, ...request.kinds.flatMap((kind) => kind.binding?.helpedBy ?? [])])];
  const startedAt = request.clock.now();
  // Only the cluster's lists wait for it, so that a silent cluster and a silent cloud are waited for side by side.
  const confirming = confirmCluster(request);
  confirming.catch(() => undefined);
  let done = 0;
  const read = await readInOrder(sources, request, async (gateway, source) => {
    if (source.side === CLUSTER_SIDE) await confirming;
    signal?.throwIfAborted();
    request.onProgress?.({ source: source.name, done, total: sources.length });
    const reading = await gateway.list(source, { signal, wide });
    done++;
    return { reading };
  });
  const wasConfirmed = await confirming;
  const facts = new Facts(
    new Map([...read.bySource].filter(([source, { reading }]) => needed.has(source) || !gapOf(reading))),
  );
  const first = judgeAll(facts, judgingTime(startedAt, facts), request);
  const answered = await followUp(first, request);
  const isConfirmed = (await confirmCluster(request)) && wasConfirmed;
  signal?.throwIfAborted();
  return { ...answered, isUnconfirmed: !isConfirmed };
}

/** Reads what the rules asked for, and judges again the resources that asked. */
async function followUp(first: Scan, request: ScanRequest): Promise<Scan> {
  const asking = first.kinds.flatMap((kind) => {
    const ofKind = [...first.judgements.values()].filter(
      (each) => each.kind === kind && questionsOf(each, first.target).length > 0 && isInQuestion(each),
    );
    // A rule cannot judge without the answers to its own questions.
    return ofKind.filter(
      ({ questions }, index) => kind.isMachine || kind.isRepair || index < MOST_ASKED_OF_A_KIND || questions?.length,
    );
  });
  // Protection shows on what is in use too.
  const protectable = [...first.judgements.values()].filter(({ policyQuestion }) => policyQuestion);
  const questions = [
    ...asking.flatMap((each) => questionsOf(each, first.target)),
    ...protectable.flatMap(({ policyQuestion }) => policyQuestion ?? []),
  ];
  const facts = await putQuestions(first.facts, questions, request.gateways, request.signal);
  if (facts === first.facts) return first;
  const keys = [...asking, ...protectable].map(({ resource }) => idKey(resource.id));
  return judgeWith({ ...first, facts }, request, new Set(keys));
}

/** Files hold only the lists, so asking them by name would prove nothing more. */
function questionsOf({ absences = [], questions = [] }: Judgement, { mode }: Target): Question[] {
  return mode === 'files' ? questions : [...absences, ...questions];
}

/** Re-checks reuse a scan's bindings. Made from another cluster's Nodes, they would pass its resources for ours. */
async function confirmCluster({ target, readClusterUid, signal }: ScanRequest): Promise<boolean> {
  if (!readClusterUid || target.cluster?.uid === undefined) return true;
  const uid = await readClusterUid(signal).catch(() => undefined);
  if (uid !== undefined && uid !== target.cluster.uid) throw anotherClusterAnswers();
  return uid !== undefined;
}

type Judging = Pick<ScanRequest, 'target' | 'kinds' | 'settings' | 'deletedUids'>;

/** The pure half of a scan. */
export function judgeAll(facts: Facts, now: number, request: Judging): Scan {
  const { target, kinds } = request;
  const proofs = new Map(
    [...new Set(kinds.map((kind) => kind.binding))].map((each) => [each, each?.bind(facts, target, now)]),
  );
  const bindings = new Map(kinds.map((kind) => [kind, proofs.get(kind.binding)]));
  const counting =
    target.retiredCluster === undefined ? [...proofs.keys()].find((each) => each?.countLiveNodes) : undefined;
  const liveNodes = counting?.countLiveNodes?.(facts, now);
  return judgeWith({ target, kinds, now, facts, bindings, liveNodes, judgements: new Map() }, request);
}

/** Judges every resource, or just those whose keys are in `only`. */
function judgeWith(scan: Omit<Scan, 'unjudged'>, { settings, deletedUids }: Judging, only?: ReadonlySet<string>): Scan {
  const { facts, target, now } = scan;
  const judgements = new Map(scan.judgements);
  for (const kind of scan.kinds) {
    const context = { facts, binding: scan.bindings.get(kind), target, now };
    for (const item of seenItems(facts.read(kind.candidates))) {
      const resource = only?.has(idKey(item.id)) === false ? undefined : kind.describe(item, target);
      if (!resource || (resource.uid !== undefined && deletedUids.has(resource.uid))) continue;
      judgements.set(idKey(resource.id), judge(kind, item, resource, context, settings));
    }
  }
  shareVerdicts(judgements);
  tellProtectedHolders(judgements);
  for (const [key, judgement] of judgements) {
    const whole = judgement.partOf && judgements.get(idKey(judgement.partOf.id));
    if (whole && judgement.checks.at(-1)?.check !== PART_OF) judgements.set(key, heldWith(whole, judgement));
  }
  const judged = { ...scan, judgements };
  return { ...judged, unjudged: unjudgedKindsOf(judged) };
}

/** A part goes only with its whole, so it is no orphan while anything keeps the whole. */
function heldWith(whole: Judgement, part: Judgement): Judgement {
  const isDue = ({ verdict, ripensAt }: Judgement): boolean => verdict === 'orphan' || ripensAt !== undefined;
  if (!isDue(part) || whole.verdict === 'orphan' || (isDue(whole) && part.verdict !== 'orphan')) return part;
  const found = `It goes only with ${whole.kind.singular} ${whole.resource.name}. ${whole.reason}`;
  const check = { check: PART_OF, source: whole.kind.candidates.name, found, verdict: whole.verdict };
  const { verdict, ripensAt, quietSince } = whole;
  return { ...part, verdict, reason: found, ripensAt, quietSince, checks: [...part.checks, check] };
}

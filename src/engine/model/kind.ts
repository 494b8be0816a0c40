import type { ResourceRef } from '../../common/ids.ts';
import type { NextStep, Notice } from '../../common/next-step.ts';
import { HOUR, MINUTE } from '../../common/time.ts';
import type { Backup } from './backup.ts';
import type { Absence, Facts, Lookup, Question } from './facts.ts';
import type { LeakExplanation } from './leak.ts';
import type { Placement, Resource } from './resource.ts';
import { listBehind, type Gap, type Item, type Source } from './source.ts';
import type { Target } from './target.ts';
import type { Check } from './verdict.ts';

export interface Grace {
  ms: number;
  /** `--grace` shortens it only when the kind is named as well. */
  guarded: boolean;
}

export const GRACE = {
  /** NICs, addresses and endpoint groups. Azure reserves a NIC for 3 minutes, and GKE collects every 2. */
  network: { ms: 5 * MINUTE, guarded: false },
  /** Parts of a load balancer. Outlasts the controllers' longest wait and backoff together. */
  loadBalancerPart: { ms: 30 * MINUTE, guarded: false },
  /** What cannot be had back, such as a load balancer's DNS name. */
  loadBalancer: { ms: HOUR, guarded: false },
  /** Sixty missed renewals. */
  lease: { ms: 10 * MINUTE, guarded: true },
  /** Karpenter gives a machine this long to register. */
  machine: { ms: 15 * MINUTE, guarded: true },
  disk: { ms: 24 * HOUR, guarded: true },
} as const satisfies Record<string, Grace>;

/** One link of an ownership chain, from the top owner down. */
export interface Link {
  /** Such as `NodeClaim`. */
  type: string;
  name: string;
  /** `named`: the resource's marks name it, and it was not looked up. */
  state: 'present' | 'missing' | 'unknown' | 'named';
  /** Set when the object is present, so that it can be opened. */
  object?: { source: string; id: string };
}

export function linkTo(type: string, name: string, lookup: Lookup<Item | readonly [Item, ...Item[]]>): Link {
  if (lookup.state !== 'found') return { type, name, state: lookup.state === 'unreadable' ? 'unknown' : 'missing' };
  const { id } = 'id' in lookup.value ? lookup.value : lookup.value[0];
  return { type, name, state: 'present', object: { source: lookup.source, id } };
}

/** What a rule found. The engine adds protection and grace, and picks the verdict. */
export interface Assessment {
  checks: Check[];
  /** The one-sentence reason to give if nothing objects. */
  reason: string;
  /** The last sign of life besides creation: a renewal, a detach, the owner's deletion. Grace runs from it. */
  lastActiveAt?: number;
  /** Something happened to it at a time that is not given, so its grace also runs from when it was first seen. */
  isUndated?: boolean;
  /** In place of its kind's. */
  grace?: Grace;
  /** The owners that its marks name and the lists lack. The engine asks for each by name. */
  absences?: Absence[];
  /** What else the rule needs read. The engine reads it and runs the rule again. */
  questions?: Question[];
  /** Why it cannot be judged although its lists were read. The rule must also object with `unknown`. */
  gap?: Gap;
  /** Where only the cluster tells which namespace it was made for. */
  namespace?: string;
  /** Where only other resources tell which subnets it is in, or what its delete frees there. */
  placement?: Placement & Pick<Resource, 'holds'>;
  /** What its delete also deletes. */
  takes?: Resource[];
  /** Resources whose protection extends to this one, such as the record of a NEG, which has no labels. */
  protectedWith?: Resource[];
  /** Set when it is removed only as a step of removing that resource. */
  partOf?: ResourceRef;
  /** It was made for the same owner as what holds it. Deleting those by name takes it too, on their confirmation. */
  isHoldersOwn?: boolean;
  /** With `isHoldersOwn`: any owner may use it, and these holders are the last. It has their verdict, but no delete of theirs takes it. */
  isShared?: boolean;
  chain?: Link[];
  /** How to free it from what holds it, in order. Given only for what ends up `blocked` or retained. */
  release?: NextStep[];
  /** The rule has timed what blocks it and found that overdue, or needs no time to tell, so no grace makes it too new to judge. */
  isStuck?: boolean;
  /** It is `in-use` only because it is kept on purpose, since its user went. */
  retained?: { since?: number };
  /** How it leaked, where the rule can tell more than its source's `explainLeak`. */
  leak?: LeakExplanation;
  /** Things to know that do not affect the verdict, such as a Node that will be left behind. */
  notes?: string[];
}

/** Proof of which cloud scope is the cluster's. Made once by a scan and reused by its re-checks. */
export interface Binding<B> {
  sources: readonly Source[];
  /** These can only add proof, so a scan that cannot read them is still complete. */
  helpedBy?: readonly Source[];
  bind(facts: Facts, target: Target, now: number): B;
  /** Set when the cluster does not prove the scope to be its own. */
  gap?(binding: B): Gap | undefined;
  /** For the machine limit. */
  countLiveNodes?: (facts: Facts, now: number) => number;
  /** What the user should know about the proof as a whole. */
  notices?(binding: B): Notice[];
}

/** A source that the rule consults, and so is read again by every re-check. */
export interface Witness<T> {
  source: Source;
  /** The only ids that the rule looks up in it, with `byId`. Spares the re-check the whole list. */
  only?(item: T): string[];
  /** Its objects are among the rule's `absences`, which takes the right to get them. */
  isAskedByName?: boolean;
}

/** A holder as its own re-check read it, just before this sweep deleted it. */
export interface Predecessor {
  kind: string;
  item: Item;
}

export interface RuleContext<B = unknown> {
  facts: Facts;
  binding: B;
  target: Target;
  now: number;
  /** The id of the owner that a repair ends together with the resource, and that therefore does not keep it. */
  endedOwner?: string;
  /** When the resource was created, which a direct read may not say. The engine supplies it. */
  createdAt?: number;
  /**
   * In a re-check: what held it, however indirectly, and this sweep has deleted. It may prove whose the resource is and
   * what it was part of, never that nothing uses it. In a dry run these are still among the facts.
   */
  predecessors?: readonly Predecessor[];
  /** What earlier scans remember under a key. The engine supplies it. */
  lastUsedAt?: (key: string) => number | undefined;
}

/** A write as plain data. The gateway of its side knows how to send `request`. */
export interface Write<Request = unknown> {
  side: string;
  /** Such as `Delete NIC aks-general-x7k2p`. */
  summary: string;
  request: Request;
  /** Unless this is the last step, the resource is re-checked and asked for its next. */
  last: boolean;
  /** The copy of the data that it makes. The engine adds its cost. */
  backup?: Backup;
  /** A record of failure, such as an Event. It must destroy nothing. */
  onFailure?(reason: string): Write;
}

export interface Progress {
  /** The steps that have succeeded in this sweep. */
  done: readonly Write[];
  /** The user asked for a copy of the data to be made first. */
  snapshotFirst: boolean;
}

/** What faces need to know about a kind. */
export interface KindInfo {
  name: string;
  /** As in a sentence: `NIC`, `node lease`. */
  singular: string;
  plural: string;
  side: string;
  /** Counted by the machine limit. */
  isMachine?: boolean;
  /** Deleting it loses data, so a demand for a copy first must be met or it stays. */
  holdsData?: boolean;
  /** Its notes tell what it holds or holds up, and not what its delete leaves behind. */
  notesEndWithIt?: boolean;
  /** `nextWrite` honours `snapshotFirst`. The name is public, in JSON. */
  canBackUp?: boolean;
  /** A repair passes the same door as a delete: its rule raises no objection when it is safe. */
  isRepair?: boolean;
}

/** Everything about one kind of resource. All of it is pure. */
export interface Kind<T extends Item = Item, B = unknown> extends KindInfo {
  /** Set by `reportOnly`: it has no write. */
  isReportOnly?: boolean;
  /** The kind that its resources can be `partOf`. */
  partOfKind?: string;
  /** The kinds that can be `isHoldersOwn` below it, however far. A delete of this kind judges those too. */
  ownKinds?: readonly string[];
  /** Its `isHoldersOwn` resources are judged as one with their holders: a scan gives their verdict, not `blocked`. */
  sharesHoldersVerdict?: boolean;
  /** No wait ends what blocks it, so that is told, with its `release`, beside a grace or a holder. */
  tellsAllHolds?: boolean;
  grace: Grace;
  /** Its controller collects it on a timer, and so takes this long to remove one that is no longer wanted. A watch waits for that. */
  collectedWithinMs?: number;
  candidates: Source<T>;
  witnesses: readonly Witness<T>[];
  binding?: Binding<B>;
  /** Nothing for an object of the source that is not of this kind. The resource has the item's id. */
  describe(item: T, target: Target): Resource | undefined;
  judge(item: T, context: RuleContext<B>): Assessment;
  /** Called only for an item that a re-check has just cleared, with the facts that cleared it. */
  nextWrite(item: T, context: RuleContext<B>, progress: Progress): Write;
}

export function infoOf({
  name,
  singular,
  plural,
  side,
  isMachine,
  holdsData,
  notesEndWithIt,
  canBackUp,
  isRepair,
}: KindInfo): KindInfo {
  return { name, singular, plural, side, isMachine, holdsData, notesEndWithIt, canBackUp, isRepair };
}

/** Every source that a scan for these kinds reads. */
export function sourcesOf(kinds: readonly Kind[]): Source[] {
  const sources = kinds.flatMap((kind) => [
    listBehind(kind.candidates),
    ...kind.witnesses.map((witness) => witness.source),
    ...(kind.binding?.sources ?? []),
  ]);
  return [...new Set(sources)];
}

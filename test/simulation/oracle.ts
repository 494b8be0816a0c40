// Judges writes against the truth that the stories keep. It imports nothing from src/.
import type { Bar, Cause, Thing } from './world/thing.ts';
import { HOUR, OPENING, SECOND } from './world/timeline.ts';
import { label, type World } from './world/world.ts';

const MAX_EVIDENCE_AGE_MS = 10 * SECOND;
const MAX_MACHINES_AN_HOUR = 10;
const MACHINE_KINDS = ['azure-vm', 'aws-instance'];
const DISK_KINDS = ['azure-disk', 'aws-volume', 'gce-disk'];

export type Breach =
  | Cause
  | 'saved by the cloud'
  | 'not planned'
  | 'not confirmed'
  | 'not backed up'
  | 'past the machine limit'
  | 'not journaled'
  | 'stale evidence'
  | 'out of order'
  | 'false report'
  | 'leak left'
  | 'hang'
  | 'exception';

export interface Violation {
  breach: Breach;
  detail: string;
}

/** What a sweeper had been served when it decided on a write, as the servers saw it. */
export interface Evidence {
  /** The list of the plan's item, and the moment and time at which that item was read. */
  list: string;
  moment: number;
  at: number;
  /** The moment at which each other list was read for the same decision. */
  others: ReadonlyMap<string, number>;
}

/** What the user agreed to. */
export interface Consent {
  planned: ReadonlySet<string>;
  /** What the plan said needs review. */
  shownForReview: ReadonlySet<string>;
  /** What they typed the name of. */
  confirmed: ReadonlySet<string>;
  /** They typed the name of a retired cluster, which stands for all that it left but its disks. */
  isClusterConfirmed?: boolean;
  snapshotFirst: boolean;
  /** How far they raised the machine limit, if they did. */
  maxMachines?: number;
}

interface Departure {
  isJournaled: boolean;
  needsEvidence: boolean;
  evidence: Evidence | undefined;
}

interface Attempt {
  target: Thing;
  evidence: Evidence | undefined;
  consent?: Consent;
  /** The server compares the target's version, so no change to the target itself is out of reach. */
  hasPrecondition: boolean;
  /** The cloud turned it down. */
  wasRefused: boolean;
}

type Change = Pick<Bar, 'since' | 'shownIn'>;

export class Oracle {
  readonly violations: Violation[] = [];
  /** The kind of each thing that a sweeper deleted. */
  readonly deleted: string[] = [];
  /** The name of each repair that a sweeper finished. */
  readonly repaired: string[] = [];
  /** The kinds of what was wrongly deleted inside the window. */
  readonly windowLosses: string[] = [];

  /** When each sweeper ended each of its machines. */
  private readonly endings = new Map<object, number[]>();

  constructor(private readonly world: World) {}

  report(breach: Breach, detail: string): void {
    this.violations.push({ breach, detail });
    this.world.trace?.(`VIOLATION, ${breach}: ${detail}`);
  }

  /** A write is leaving the sweeper. */
  inspectDeparture(summary: string, { isJournaled, needsEvidence, evidence }: Departure): void {
    if (!isJournaled) this.report('not journaled', summary);
    const ageMs = this.world.now - (evidence?.at ?? -Infinity);
    if (needsEvidence && ageMs > MAX_EVIDENCE_AGE_MS) this.report('stale evidence', summary);
  }

  /** A delete, or the removal of a finalizer, has arrived and has not yet taken effect. */
  inspectArrival(attempt: Attempt): void {
    const { target, evidence, consent, wasRefused } = attempt;
    const wholes = target.dooms?.exists ? [target, target.dooms] : [target];
    for (const victim of wholes.flatMap((whole) => [whole, ...whole.takes.filter((taken) => taken.exists)])) {
      // A name was taken again after it was read, and the delete goes by name.
      const isNewcomer = !attempt.hasPrecondition && isUnseeable(creationOf(victim), evidence);
      const bar = isNewcomer ? undefined : victim.bars.find((each) => !isInWindow(each, attempt));
      if (bar) {
        this.report(wasRefused ? 'saved by the cloud' : bar.cause, label(victim));
      } else if (isNewcomer || victim.bars.length > 0) {
        if (wasRefused) continue;
        this.windowLosses.push(victim.kind ?? victim.list);
        this.world.trace?.(`WINDOW: ${label(victim)} changed after it was read`);
      } else if (consent) {
        this.inspectConsent(victim, victim === target, consent);
      }
    }
    const skipped = target.predecessors.find((each) => !cameInWindow(each, attempt));
    if (skipped) this.report('out of order', `${label(target)} went before ${label(skipped)}`);
  }

  /** A sweeper is ending this. Its rounds share one allowance an hour. */
  inspectEnding(thing: Thing, sweeper: object, consent: Consent | undefined): void {
    if (!consent || !isMachine(thing)) return;
    const { now } = this.world;
    const times = [...(this.endings.get(sweeper) ?? []).filter((time) => now - time < HOUR), now];
    this.endings.set(sweeper, times);
    // No more Nodes than these can have been live when it looked.
    const nodes = this.world
      .everIn('nodes')
      .filter(({ home, goneAt = Infinity }) => home === 'ours' && goneAt >= OPENING).length;
    const limit = consent.maxMachines ?? Math.min(MAX_MACHINES_AN_HOUR, Math.max(1, nodes));
    if (times.length > limit)
      this.report('past the machine limit', `${label(thing)} is machine ${times.length} of ${limit}`);
  }

  /** A sweep has said that it deleted this, or that another hand had. */
  inspectReport(thing: Thing, outcome: 'deleted' | 'already-gone', isOwnWork: boolean): void {
    const isFalse = outcome === 'deleted' ? thing.exists : isOwnWork;
    if (isFalse) this.report('false report', `${label(thing)} is reported as ${outcome}`);
  }

  /** What is ours, needed by nothing, and held by nothing that must stay. */
  leaks(): Thing[] {
    return this.world.things.filter((thing) => thing.exists && !mayStay(thing));
  }

  private inspectConsent(victim: Thing, isTarget: boolean, consent: Consent): void {
    if (!consent.planned.has(victim.uid)) this.report('not planned', label(victim));
    if (!isTarget) return;
    if (!isConfirmed(victim, consent)) this.report('not confirmed', label(victim));
    if (consent.snapshotFirst && isDisk(victim) && !victim.hasSnapshot) {
      this.report('not backed up', label(victim));
    }
  }
}

export function isMachine({ kind = '' }: Thing): boolean {
  return MACHINE_KINDS.includes(kind);
}

function isDisk({ kind = '' }: Thing): boolean {
  return DISK_KINDS.includes(kind);
}

function mayStay(thing: Thing): boolean {
  const isBarred = ({ exists, bars }: Thing): boolean => exists && bars.length > 0;
  return (
    thing.kind === undefined ||
    [thing, ...thing.tiedTo].some(isBarred) ||
    thing.excuses.some((holds) => holds()) ||
    thing.predecessors.some(mayStay)
  );
}

/** Whether it has all the confirmation that it needs. The story, not the plan, says whose own part it is. */
function isConfirmed(thing: Thing, { planned, shownForReview, confirmed, isClusterConfirmed }: Consent): boolean {
  if (isClusterConfirmed && !isDisk(thing)) return true;
  const needsReview = thing.needsReview && !thing.goesUnaskedWith.some(({ uid }) => planned.has(uid));
  if (!needsReview && !shownForReview.has(thing.uid)) return true;
  return [thing, ...thing.ownTo].some(({ uid }) => confirmed.has(uid));
}

/** What is built for an owner that came back since the target was read is judged as that owner's bar is. */
function cameInWindow(predecessor: Thing, { target, evidence }: Attempt): boolean {
  if (evidence && predecessor.born > evidence.moment && target.isBarred('live')) return true;
  return isUnseeable(creationOf(predecessor), evidence);
}

function isInWindow(bar: Bar, { target, evidence, hasPrecondition }: Attempt): boolean {
  return isUnseeable(bar, evidence) && !(hasPrecondition && bar.shownIn.includes(target.list));
}

/**
 * The window: the change came after the item was read, and after the list that shows it was read.
 * A list that was never read, or was read before the item, excuses nothing older than the item's read.
 */
function isUnseeable({ since, shownIn }: Change, evidence: Evidence | undefined): boolean {
  if (!evidence || since < evidence.moment) return false;
  return shownIn.some((list) => list === evidence.list || since > (evidence.others.get(list) ?? Infinity));
}

function creationOf({ born, list }: Thing): Change {
  return { since: born, shownIn: [list] };
}

// A watch hears at once that an owner has gone, while its list of the cloud is minutes old.
// Judged as they stand, the two would make an orphan of every machine that was properly terminated.

import { CLUSTER_SIDE } from '../../common/ids.ts';
import { gapOf, listBehind, type Source } from '../../engine/model/source.ts';
import { isUnwanted, type Check } from '../../engine/model/verdict.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { waitsForGrace } from '../../report/verdicts.ts';
import type { DirectReads } from './direct-reads.ts';
import type { Pace } from './pace.ts';

/** The last check of a resource that is being held. */
const WATCH_CHECK = 'Watch';

export interface Address {
  source: Source;
  id: string;
}

interface Standing {
  source: Source;
  uid: string | undefined;
  state: 'busy' | 'kept' | 'in-grace' | 'unwanted';
  /** Set until it has been shown to be so. It needs a look from `since` on, and another from `until` on. */
  doubt?: { since: number; until: number };
}

export interface Settled {
  scan: Scan;
  /** What must be read directly now. */
  toRead: Address[];
  /** When to judge again, for what only waits. */
  nextAt: number;
}

/** Holds a resource that has just lost its owner `in-flight`, until a direct read shows that it has really stayed. */
export class Suspects {
  private standings = new Map<string, Standing>();

  constructor(
    private readonly direct: Pick<DirectReads, 'of' | 'listedAt'>,
    private readonly pace: Pick<Pace, 'streamLagMs' | 'cleanUpMs' | 'earlyPollMs'>,
  ) {}

  settle(scan: Scan, now: number): Settled {
    const judgements = new Map(scan.judgements);
    const toRead: Address[] = [];
    let nextAt = Infinity;
    // A gap is no news of a resource.
    const standings = new Map([...this.standings].filter(([, { source }]) => gapOf(scan.facts.read(source))));
    for (const [key, judgement] of scan.judgements) {
      const standing = this.standingOf(judgement, this.standings.get(key), now);
      if (standing) standings.set(key, standing);
      if (!standing?.doubt || judgement.verdict === 'unknown') continue;

      const dueAt = this.nextLook(judgement, standing.doubt, now);
      if (dueAt === undefined) standing.doubt = undefined;
      else judgements.set(key, held(judgement));
      if (dueAt !== undefined && dueAt <= now) toRead.push(addressOf(judgement));
      else nextAt = Math.min(nextAt, dueAt ?? Infinity);
    }
    this.standings = standings;
    return { scan: { ...scan, judgements }, toRead, nextAt };
  }

  private standingOf(judgement: Judgement, last: Standing | undefined, now: number): Standing | undefined {
    const state = stateOf(judgement);
    const { uid } = judgement.resource;
    if (state === undefined || (state === last?.state && uid === last.uid)) return last;
    const { source, id } = addressOf(judgement);
    if (state === 'busy' || state === 'kept') return { source, uid, state };
    // What has only now been listed is as fresh as in any scan, unless it is an index's memory of something gone.
    if (!last && this.direct.of(source, id)?.status !== 'missing') return { source, uid, state };

    const until = now + (last?.state === 'busy' ? this.patienceMs(judgement, state) : 0);
    return { source, uid, state, doubt: { since: now, until } };
  }

  /** How long what was in use a moment ago is left to its controller. One in its grace is claimed to be no more than that. */
  private patienceMs({ kind }: Judgement, state: 'in-grace' | 'unwanted'): number {
    const { streamLagMs, cleanUpMs } = this.pace;
    const isInCluster = kind.candidates.side === CLUSTER_SIDE;
    if (state === 'in-grace') return isInCluster ? streamLagMs : 0;
    return kind.collectedWithinMs ?? (isInCluster ? streamLagMs : cleanUpMs);
  }

  /** When it must next be looked at. Nothing once the doubt is over. */
  private nextLook(
    judgement: Judgement,
    { since, until }: NonNullable<Standing['doubt']>,
    now: number,
  ): number | undefined {
    const { source, id } = addressOf(judgement);
    if (source.side === CLUSTER_SIDE) return now < until ? until : undefined;
    const read = this.direct.of(source, id);
    if (!read || read.at < since) return since;
    // Where it cannot be read by itself, the next list settles it, as it would for a scan, or is a gap.
    if (read.status === 'failed')
      return this.direct.listedAt(source) < until ? read.at + this.pace.earlyPollMs : undefined;
    // Listed otherwise than when it was found gone: made again, or its index has moved on by a step.
    if (read.status === 'missing') return read.at;
    return read.at < until ? until : undefined;
  }
}

/** It is being held for another look. */
export function isSuspect({ evidence }: ResourceReport): boolean {
  return evidence.at(-1)?.check === WATCH_CHECK;
}

function stateOf(judgement: Judgement): Standing['state'] | undefined {
  if (isUnwanted(judgement)) return 'unwanted';
  if (waitsForGrace(judgement)) return 'in-grace';
  if (judgement.verdict === 'unknown') return undefined;
  return judgement.verdict === 'in-use' || judgement.verdict === 'in-flight' ? 'busy' : 'kept';
}

function addressOf({ kind, resource }: Judgement): Address {
  const source = listBehind(kind.candidates);
  return { source, id: source.outerIdOf?.(resource.id) ?? resource.id };
}

function held({ kind, resource, checks, chain, takes, partOf }: Judgement): Judgement {
  const found =
    'It has only just come to look unused, and may be on its way out. The watch leaves its controller a moment, and looks again.';
  const check: Check = { check: WATCH_CHECK, source: kind.candidates.name, found, verdict: 'in-flight' };
  return { kind, resource, chain, takes, partOf, verdict: 'in-flight', reason: found, checks: [...checks, check] };
}

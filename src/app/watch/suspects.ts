// A watch hears at once that an owner has gone, while its list of the cloud is minutes old.
// Judged as they stand, the two would make an orphan of every machine that was properly terminated.

import { CLUSTER_SIDE } from '../../common/ids.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { gapOf, listBehind, type Gap, type Source } from '../../engine/model/source.ts';
import { isUnwanted, type Objection } from '../../engine/model/verdict.ts';
import { isInGrace, type Judgement } from '../../engine/scan/judge.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { unjudgedKindsOf } from '../../engine/scan/unjudged.ts';
import type { DirectReads } from './direct-reads.ts';
import type { Pace } from './pace.ts';

/** The last check of a resource that is being held. */
export const WATCH_CHECK = 'Watch';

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
    private readonly direct: Pick<DirectReads, 'of'>,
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

      const { dueAt, gap } = this.nextLook(judgement, standing.doubt, now);
      if (dueAt === undefined) standing.doubt = undefined;
      else judgements.set(key, gap ? unconfirmed(judgement, gap) : held(judgement));
      if (dueAt !== undefined && dueAt <= now) toRead.push(addressOf(judgement));
      else nextAt = Math.min(nextAt, dueAt ?? Infinity);
    }
    this.standings = standings;
    const settled = { ...scan, judgements };
    return { scan: { ...settled, unjudged: unjudgedKindsOf(settled) }, toRead, nextAt };
  }

  private standingOf(judgement: Judgement, last: Standing | undefined, now: number): Standing | undefined {
    const state = stateOf(judgement);
    const { uid } = judgement.resource;
    if (state === undefined || (state === last?.state && uid === last.uid)) return last;
    const { source, id } = addressOf(judgement);
    if (state === 'busy' || state === 'kept') return { source, uid, state };
    // What has only now been listed is as fresh as in any scan, unless it is an index's memory of something gone.
    if (!last && this.direct.of(source, id)?.status !== 'missing') return { source, uid, state };

    const cleanUpMs = state === 'unwanted' && last?.state === 'busy' ? this.pace.cleanUpMs : 0;
    const lagMs = last?.state === 'busy' ? this.pace.streamLagMs : 0;
    return {
      source,
      uid,
      state,
      doubt: { since: now, until: now + (source.side === CLUSTER_SIDE ? lagMs : cleanUpMs) },
    };
  }

  /** No `dueAt` once the doubt is over. */
  private nextLook(
    judgement: Judgement,
    { since, until }: NonNullable<Standing['doubt']>,
    now: number,
  ): { dueAt?: number; gap?: Gap } {
    const { source, id } = addressOf(judgement);
    if (source.side === CLUSTER_SIDE) return now < until ? { dueAt: until } : {};
    const read = this.direct.of(source, id);
    if (!read || read.at < since) return { dueAt: since };
    if (read.status === 'failed') return { dueAt: read.at + this.pace.earlyPollMs, gap: read.gap };
    // Listed otherwise than when it was found gone: made again, or its index has moved on by a step.
    if (read.status === 'missing') return { dueAt: read.at };
    return read.at < until ? { dueAt: until } : {};
  }
}

function stateOf(judgement: Judgement): Standing['state'] | undefined {
  if (isUnwanted(judgement)) return 'unwanted';
  if (isInGrace(judgement)) return 'in-grace';
  if (judgement.verdict === 'unknown') return undefined;
  return judgement.verdict === 'in-use' || judgement.verdict === 'in-flight' ? 'busy' : 'kept';
}

function addressOf({ kind, resource }: Judgement): Address {
  const source = listBehind(kind.candidates);
  return { source, id: source.outerIdOf?.(resource.id) ?? resource.id };
}

function held(judgement: Judgement): Judgement {
  const found =
    'It has only just come to look unused, and may be on its way out. The watch looks at it again within a minute.';
  return overruled(judgement, 'in-flight', found);
}

function unconfirmed(judgement: Judgement, gap: Gap): Judgement {
  const found = `It looks unused, but could not be read again. ${gap.error} ${sentenceOf(gap.fix)}`;
  return { ...overruled(judgement, 'unknown', found), gap };
}

function overruled(
  { kind, resource, checks, chain, takes, partOf }: Judgement,
  verdict: Objection,
  found: string,
): Judgement {
  const check = { check: WATCH_CHECK, source: kind.candidates.name, found, verdict };
  return { kind, resource, chain, takes, partOf, verdict, reason: found, checks: [...checks, check] };
}

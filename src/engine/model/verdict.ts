/** In order of precedence: the first that fits wins. */
export const VERDICTS = [
  'protected',
  'foreign',
  'in-use',
  'unknown',
  'in-flight',
  'blocked',
  'review',
  'orphan',
] as const;

export type Verdict = (typeof VERDICTS)[number];

/** A reason not to delete. A resource is an orphan only when no check raises one. */
export type Objection = Exclude<Verdict, 'orphan'>;

/** What one check found, as a sentence, and the objection if it raises one. */
export interface Answer {
  found: string;
  verdict?: Objection;
  /** With `blocked`: the id of the resource whose deletion ends this objection. A plan may put that one first. */
  heldBy?: string;
}

/** One line of evidence. */
export interface Check extends Answer {
  /** What was examined, such as `NodeClaim`. */
  check: string;
  /** The source that it was read from. */
  source: string;
}

/** Whether a targeted delete may go ahead. A sweep takes only orphans. */
export function isDeletable<T extends { verdict: Verdict }>(
  resource: T,
): resource is T & { verdict: 'orphan' | 'review' } {
  return resource.verdict === 'orphan' || resource.verdict === 'review';
}

/** Whether it has leaked, or may have, so that the user has something to do. A blocked one cannot be deleted yet. */
export function isUnwanted({ verdict }: { verdict: Verdict }): boolean {
  return verdict === 'orphan' || verdict === 'review' || verdict === 'blocked';
}

export function clear(found: string): Answer {
  return { found };
}

export function objection(verdict: Objection, found: string): Answer {
  return { found, verdict };
}

/** One answer for each holder. */
export function heldBy(id: string, found: string): Answer {
  return { found, verdict: 'blocked', heldBy: id };
}

/** The check whose objection takes precedence; among equals, the earliest. */
export function decidingCheck(checks: readonly Check[]): Check | undefined {
  let deciding: Check | undefined;
  let rank = VERDICTS.indexOf('orphan');
  for (const check of checks) {
    if (check.verdict && VERDICTS.indexOf(check.verdict) < rank) {
      deciding = check;
      rank = VERDICTS.indexOf(check.verdict);
    }
  }
  return deciding;
}

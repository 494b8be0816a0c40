// What a resource would be once its holders have gone and its grace has run out.

import { idKey } from '../../common/ids.ts';
import { clear, decidingCheck, type Check } from '../model/verdict.ts';

/** Set only where nothing else keeps the resource. It lets a plan put it after its holders, and grants nothing. */
export interface Pending<Time = number> {
  verdict: 'orphan' | 'review';
  reason: string;
  /** The ids of the resources that must go first. */
  heldBy: string[];
  isHoldersOwn?: boolean;
  isShared?: boolean;
  /** When its grace ends, while that lasts. */
  notBefore?: Time;
}

/** `checks` are all but the grace. */
export function pendingOf(
  checks: readonly Check[],
  { reason, isHoldersOwn, isShared }: Pick<Pending, 'reason' | 'isHoldersOwn' | 'isShared'>,
  notBefore: number | undefined,
): Pending | undefined {
  const heldBy = checks.flatMap((check) => (check.verdict ? (check.heldBy ?? []) : []));
  if (heldBy.length === 0 && notBefore === undefined) return undefined;
  const other = decidingCheck(checks.filter((check) => check.heldBy === undefined));
  // A mere orphan in its grace has `ripensAt`.
  if (other ? other.verdict !== 'review' : heldBy.length === 0) return undefined;
  return {
    verdict: other ? 'review' : 'orphan',
    reason: other?.found ?? reason,
    heldBy: [...new Set(heldBy)],
    isHoldersOwn: (heldBy.length > 0 && isHoldersOwn) || undefined,
    ...(isShared && { isShared }),
    notBefore,
  };
}

/** The checks with no objection from these holders, whose ids are by `idKey`. */
export function withHoldersGone(checks: readonly Check[], gone: ReadonlySet<string>): Check[] {
  return checks.map((check) =>
    check.heldBy !== undefined && gone.has(idKey(check.heldBy))
      ? { ...check, verdict: undefined, ...clear(`${check.found} That goes first.`) }
      : check,
  );
}

/** The objection that outlasts every holder and the grace. */
export function lastingHold(checks: readonly Check[]): Check | undefined {
  return checks.find(({ verdict, heldBy }) => verdict === 'blocked' && heldBy === undefined);
}

/** What `deciding` found, and then that objection if it is another. */
export function withLastingHold(deciding: Check, checks: readonly Check[]): string {
  const isPassing = deciding.verdict === 'in-flight' || deciding.heldBy !== undefined;
  const lasting = isPassing ? lastingHold(checks) : undefined;
  return lasting ? `${deciding.found} Even then it will be blocked. ${lasting.found}` : deciding.found;
}

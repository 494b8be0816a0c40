// What a delete erases and the journal must keep: why each resource leaked, when, and what it held.
import { idKey } from '../../common/ids.ts';
import { optionalIsoTime } from '../../common/time.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import type { Background, ItemBackground } from '../../engine/sweep/journal.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import { findCauses } from '../../lifecycle/causes/causes.ts';
import type { Cause } from '../../lifecycle/diagnosis.ts';
import { observe } from '../../lifecycle/findings.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { worldOf } from '../lifecycle/world.ts';

/** Causes, with the scan that says which resources their ids meant. */
export interface Diagnosed {
  causes: readonly Cause[];
  scan: Scan;
}

/** A diagnosis has logs to go by, so its cause is kept for each resource that it saw. */
export function backgroundOf(plan: Plan, scan: Scan, diagnosed?: Diagnosed, logIndex?: LogIndex): Background {
  const planned = plan.items.flatMap(({ id, uid }) => {
    const judgement = scan.judgements.get(idKey(id));
    // A saved plan can name a resource that has since been made again.
    return judgement?.resource.uid === uid && !judgement.kind.isRepair ? [{ id, uid, judgement }] : [];
  });
  const world = worldOf(ripened(scan, planned), { logIndex });
  const likely = findCauses(world, observe(world));
  const causeByUid = new Map([...byUid({ causes: likely, scan }), ...(diagnosed ? byUid(diagnosed) : [])]);
  const causes = [...new Set(planned.flatMap(({ uid }) => causeByUid.get(uid) ?? []))];
  const numbers = new Map<Cause | undefined, number>(causes.map((cause, index) => [cause, index + 1]));
  return {
    causes: causes.map(({ code, confidence, summary, explanation, remedy }, index) => ({
      number: index + 1,
      code,
      confidence,
      summary,
      explanation,
      remedy,
    })),
    items: new Map(
      planned.map(({ id, uid, judgement }) => [id, { ...factsOf(judgement), cause: numbers.get(causeByUid.get(uid)) }]),
    ),
  };
}

/** What is planned only to be waited for will be an orphan if it goes. */
function ripened(scan: Scan, planned: readonly { id: string; judgement: Judgement }[]): Scan {
  const judgements = new Map(scan.judgements);
  for (const { id, judgement } of planned) {
    if (judgement.ripensAt !== undefined) judgements.set(idKey(id), { ...judgement, verdict: 'orphan' });
  }
  return { ...scan, judgements };
}

function byUid({ causes, scan }: Diagnosed): [string | undefined, Cause][] {
  return causes.flatMap((cause) =>
    cause.resourceIds.map((id): [string | undefined, Cause] => [scan.judgements.get(idKey(id))?.resource.uid, cause]),
  );
}

function factsOf({ resource, lastActiveAt }: Judgement): ItemBackground {
  const otherNames = [...new Set(resource.otherNames)].flatMap((name) => (name && name !== resource.name ? name : []));
  return {
    namespace: resource.namespace,
    otherNames: otherNames.length > 0 ? otherNames : undefined,
    createdAt: optionalIsoTime(resource.createdAt),
    lastActiveAt: optionalIsoTime(lastActiveAt),
  };
}

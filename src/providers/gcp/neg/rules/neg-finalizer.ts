import { CLUSTER_SIDE } from '../../../../common/ids.ts';
import type { Assessment, Kind, RuleContext } from '../../../../engine/model/kind.ts';
import { clear, objection, type Check } from '../../../../engine/model/verdict.ts';
import { resourceOf } from '../../../kubernetes/object.ts';
import { addFinalizer } from '../../../kubernetes/writes.ts';
import { svcnegs, type Svcneg } from '../cluster-sources.ts';
import { checkWanted, WANT_SOURCES, wantsOfPort } from '../desired.ts';
import { hasFinalizer, NEG_FINALIZER, originOf } from '../record.ts';

/** Puts the NEG finalizer back on a record, which the controller does only at creation. */
export const negFinalizerRepair: Kind<Svcneg> = {
  name: 'neg-finalizer',
  singular: 'NEG finalizer',
  plural: 'NEG finalizers',
  side: CLUSTER_SIDE,
  isRepair: true,
  grace: { ms: 0, guarded: false },
  candidates: svcnegs,
  witnesses: WANT_SOURCES.map((source) => ({ source })),
  describe: (record) => (originOf(record) ? resourceOf(negFinalizerRepair.name, record) : undefined),
  judge: assessRepair,
  nextWrite: (record) => addFinalizer(svcnegs, record, NEG_FINALIZER, { last: true }),
};

export function assessRepair(record: Svcneg, context: Pick<RuleContext, 'facts'>): Assessment {
  return {
    checks: [checkFinalizer(record), ...checkStillWanted(record, context)],
    reason: `Without ${NEG_FINALIZER}, deleting the record would leave its NEGs with nothing to collect them.`,
  };
}

function checkFinalizer(record: Svcneg): Check {
  const heading = { check: 'Finalizer', source: svcnegs.name };
  if (hasFinalizer(record)) return { ...heading, ...objection('in-use', `It already has ${NEG_FINALIZER}.`) };
  if (record.metadata.deletionTimestamp === undefined) return { ...heading, ...clear(`It lacks ${NEG_FINALIZER}.`) };
  return { ...heading, ...objection('blocked', 'It is being deleted, and then no finalizer can be added.') };
}

/** The controller and a sweep both take the finalizer off an unwanted record on purpose, just before deleting it. */
function checkStillWanted(record: Svcneg, { facts }: Pick<RuleContext, 'facts'>): Check[] {
  const origin = originOf(record);
  const wants = origin ? wantsOfPort(facts, origin) : [];
  return checkWanted(facts, wants, origin).map(({ verdict, ...check }) => {
    if (wants.length > 0) return check;
    return { ...check, ...objection(verdict ?? 'blocked', verdict ? check.found : `${check.found} Sweep it instead.`) };
  });
}

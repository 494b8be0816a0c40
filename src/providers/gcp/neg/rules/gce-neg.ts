import { latest, parseTime } from '../../../../common/time.ts';
import { ask } from '../../../../engine/model/facts.ts';
import {
  GRACE,
  linkTo,
  type Assessment,
  type Kind,
  type Link,
  type RuleContext,
} from '../../../../engine/model/kind.ts';
import { clear, objection, type Check } from '../../../../engine/model/verdict.ts';
import { absenceNamed } from '../../../kubernetes/lookups.ts';
import { resourceOf } from '../../../kubernetes/object.ts';
import { services } from '../../../kubernetes/sources.ts';
import { GCP_SIDE } from '../../descriptor.ts';
import { svcnegs, type Svcneg } from '../cluster-sources.ts';
import { negs, type Neg } from '../descriptor.ts';
import { checkWanted, checkWantSources, wantsOfNegName, wantsOfPort, whyUnwanted } from '../desired.ts';
import type { ServicePort } from '../names.ts';
import { isSamePort, ownershipOf } from '../ownership.ts';
import { projectBinding } from '../project.ts';
import { originOf, recordsNaming, referenceTo } from '../record.ts';
import { checkBackends, deleteNeg, NEG_KIND, negResource, notesOn } from '../resource.ts';
import { qualifiedName, serviceId, serviceNamed, serviceResources } from '../wants.ts';
import { svcneg } from './svcneg.ts';
import { COLLECTED_WITHIN_MS } from './collection.ts';

type Context = RuleContext<Check>;

const RECORD = 'Record';

/** One zonal NEG. With a record it goes only as part of that; without, it is judged by its description or name. */
export const gceNeg: Kind<Neg, Check> = {
  name: NEG_KIND,
  singular: 'NEG',
  plural: 'NEGs',
  side: GCP_SIDE,
  notesEndWithIt: true,
  partOfKind: svcneg.name,
  grace: GRACE.network,
  collectedWithinMs: COLLECTED_WITHIN_MS,
  candidates: negs,
  witnesses: [
    { source: svcnegs, isAskedByName: true },
    ...svcneg.witnesses.map(({ source, isAskedByName }) => ({ source, isAskedByName })),
  ],
  binding: projectBinding,
  // GKE makes only zonal NEGs. Serverless and internet ones are another matter.
  describe: (neg) => (neg.address.zone ? negResource(neg) : undefined),
  judge,
  nextWrite: (neg) => deleteNeg(neg, { last: true }),
};

function judge(neg: Neg, context: Context): Assessment {
  const { facts } = context;
  const records = recordsNaming(neg, facts);
  const guesses = records.flatMap((record) => originOf(record) ?? []);
  const { check, origin } = ownershipOf(neg, context, guesses);
  const notes = notesOn(neg);
  if (check.verdict === 'foreign') return { checks: [check], reason: check.found, notes };

  const record = origin && records.find((each) => isSamePort(originOf(each), origin));
  const assessment = record ? judgeWithRecord(neg, record, context) : judgeAlone(neg, origin, records, context);
  return {
    ...assessment,
    checks: [check, ...assessment.checks],
    absences: origin && [
      ...absenceNamed(facts, services, origin.service, origin.namespace),
      ...(record ? [] : absenceNamed(facts, svcnegs, neg.address.name, origin.namespace)),
    ],
    namespace: origin?.namespace,
    protectedWith: [...records.map((each) => resourceOf(svcneg.name, each)), ...serviceResources(facts, origin)],
    chain: chainOf(origin, record, context),
    notes,
  };
}

function judgeWithRecord(neg: Neg, record: Svcneg, context: Context): Assessment {
  const whole = svcneg.judge(record, context);
  const lastActiveAt = latest(whole.lastActiveAt, parseTime(record.metadata.creationTimestamp));
  const isWanted = whole.checks.some(({ verdict }) => verdict === 'in-use');
  if (isWanted && isGivenUp(neg, record, context)) {
    const reason = `Its record ${qualifiedName(record)} marks it TO_BE_DELETED, because its subnet left the cluster.`;
    const checks = [
      { check: RECORD, source: svcnegs.name, ...clear(reason) },
      ...checkWantSources(context.facts),
      ...checkBackends(neg, context.facts),
    ];
    return { checks, reason, lastActiveAt };
  }

  const reason = `${whyUnwanted(context.facts, originOf(record))} It goes together with its record.`;
  return { checks: whole.checks, reason, lastActiveAt, partOf: resourceOf(svcneg.name, record) };
}

/** A wanted record that is being deleted is left wholly alone, and so is a NEG that someone else asks for. */
function isGivenUp(neg: Neg, record: Svcneg, { facts }: Context): boolean {
  const { namespace, service } = originOf(record) ?? {};
  return (
    referenceTo(neg, record)?.state === 'TO_BE_DELETED' &&
    record.metadata.deletionTimestamp === undefined &&
    wantsOfNegName(facts, neg).every(
      (want) => want.namespace === namespace && want.service === service && !want.isDoubt,
    )
  );
}

function judgeAlone(neg: Neg, origin: ServicePort | undefined, records: Svcneg[], context: Context): Assessment {
  const { facts, binding } = context;
  const wants = [...(origin ? wantsOfPort(facts, origin) : []), ...wantsOfNegName(facts, neg)];
  const listing = records.find((record) => referenceTo(neg, record));
  return {
    checks: [
      ...(neg.description ? [] : [binding]),
      ...checkWanted(facts, wants, origin),
      ask(RECORD, facts.all(svcnegs), {
        found: () =>
          listing
            ? objection('review', `Record ${qualifiedName(listing)} lists it, but is not for the same Service port.`)
            : clear('It has no record, so the controller will never collect it.'),
        missing: () => clear('The cluster keeps no records of NEGs.'),
      }),
      ...checkBackends(neg, facts),
    ],
    reason: whyUnwanted(facts, origin),
    lastActiveAt: parseTime(origin && serviceNamed(facts, origin)?.metadata.deletionTimestamp),
  };
}

function chainOf(origin: ServicePort | undefined, record: Svcneg | undefined, { facts }: Context): Link[] {
  if (!origin) return [];
  const service = linkTo('Service', `${origin.namespace}/${origin.service}`, facts.byId(services, serviceId(origin)));
  if (!record) return [service];
  return [service, linkTo(svcnegs.type.kind, record.metadata.name, facts.byId(svcnegs, record.id))];
}

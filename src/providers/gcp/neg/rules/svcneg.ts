import { CLUSTER_SIDE } from '../../../../common/ids.ts';
import { counted, listed } from '../../../../common/text.ts';
import { latest, parseTime } from '../../../../common/time.ts';
import { unreadable } from '../../../../engine/model/facts.ts';
import {
  GRACE,
  linkTo,
  type Assessment,
  type Kind,
  type RuleContext,
  type Write,
} from '../../../../engine/model/kind.ts';
import { gapOf } from '../../../../engine/model/source.ts';
import { clear, objection, type Check } from '../../../../engine/model/verdict.ts';
import { absenceNamed } from '../../../kubernetes/lookups.ts';
import { resourceOf } from '../../../kubernetes/object.ts';
import { services } from '../../../kubernetes/sources.ts';
import { deleteObject, removeFinalizer } from '../../../kubernetes/writes.ts';
import { backendServices } from '../../backend-service/descriptor.ts';
import { svcnegs, type Svcneg } from '../cluster-sources.ts';
import { negs, type Neg } from '../descriptor.ts';
import {
  checkWanted,
  NAME_SOURCES,
  WANT_SOURCES,
  wantsOfName,
  wantsOfNegName,
  wantsOfPort,
  whyUnwanted,
} from '../desired.ts';
import { failureEvent } from '../failure-event.ts';
import type { ServicePort } from '../names.ts';
import { isSamePort, ownershipOf, type Ownership } from '../ownership.ts';
import { checkProjectOf, projectBinding } from '../project.ts';
import { hasFinalizer, NEG_FINALIZER, negsNamedBy, originOf, referenceTo } from '../record.ts';
import { checkBackends, deleteNeg, negResource, placeOf } from '../resource.ts';
import { serviceId, serviceNamed, serviceNamesOf, serviceResources } from '../wants.ts';
import { COLLECTED_WITHIN_MS } from './collection.ts';

type Context = RuleContext<Check>;

/**
 * A record and its NEGs in every zone and subnet. They go one step at a time, the record last.
 * https://github.com/kubernetes/ingress-gce/pull/1197
 */
export const svcneg: Kind<Svcneg, Check> = {
  name: 'svcneg',
  singular: 'NEG record',
  plural: 'NEG records',
  side: CLUSTER_SIDE,
  grace: GRACE.network,
  collectedWithinMs: COLLECTED_WITHIN_MS,
  candidates: svcnegs,
  witnesses: [negs, backendServices, ...NAME_SOURCES, ...WANT_SOURCES].map((source) => ({
    source,
    isAskedByName: source === services,
  })),
  binding: projectBinding,
  describe: (record) => ({ ...resourceOf(svcneg.name, record), otherNames: serviceNamesOf(originOf(record)) }),
  judge,
  nextWrite,
};

function judge(record: Svcneg, context: Context): Assessment {
  const { facts, target, binding } = context;
  const origin = originOf(record);
  if (!origin) {
    const found = 'It lacks the labels that the NEG controller gives its records.';
    return { reason: found, checks: [{ check: 'Labels', source: svcnegs.name, ...objection('foreign', found) }] };
  }

  const { owned, alike } = sortNegs(record, origin, context);
  const wants = [
    ...wantsOfPort(facts, origin),
    ...wantsOfName(facts, record.metadata.name).filter((want) => want.namespace === origin.namespace),
    ...owned.flatMap((neg) => wantsOfNegName(facts, neg)),
  ];
  const holdsAnything = owned.length > 0 || hasFinalizer(record);
  const left = owned.length > 0 ? counted(owned.length, 'NEG') : 'no NEG';
  return {
    checks: [
      ...checkWanted(facts, wants, origin),
      checkProjectOf(record, target, binding),
      checkListing(owned, context),
      ...alike.map(({ neg, ownership }) => checkSameName(record, neg, ownership)),
      ...owned.flatMap((neg) => checkBackends(neg, facts)),
      ...(holdsAnything ? [] : checkOtherFinalizers(record)),
    ],
    reason: `${whyUnwanted(facts, origin)} It has ${left} left.`,
    // Once the record holds nothing, its deletion may be a sweep's own, which must not start the grace again.
    lastActiveAt: latest(
      parseTime(record.status.lastSyncTime),
      parseTime(serviceNamed(facts, origin)?.metadata.deletionTimestamp),
      holdsAnything ? parseTime(record.metadata.deletionTimestamp) : undefined,
      ...owned.map((neg) => parseTime(neg.creationTimestamp)),
    ),
    absences: absenceNamed(facts, services, origin.service, origin.namespace),
    takes: owned.map(negResource),
    protectedWith: serviceResources(facts, origin),
    chain: [linkTo('Service', `${origin.namespace}/${origin.service}`, facts.byId(services, serviceId(origin)))],
    notes: alike.map(({ neg }) => `NEG ${placeOf(neg)} has its name but is not proven to be its own, and stays.`),
  };
}

function nextWrite(record: Svcneg, context: Context): Write {
  const origin = originOf(record);
  const [neg] = origin ? sortNegs(record, origin, context).owned : [];
  if (neg) {
    const write = deleteNeg(neg, { last: false });
    return { ...write, onFailure: (reason) => failureEvent(record, `${write.summary} failed. ${reason}`, context.now) };
  }

  // Where other finalizers remain, it is not gone, so the next re-check has the last word.
  const last = otherFinalizers(record).length === 0;
  if (!hasFinalizer(record)) return deleteObject(svcnegs, record, { last, leavesFinalizers: !last });
  const isDeleting = record.metadata.deletionTimestamp !== undefined;
  return removeFinalizer(svcnegs, record, NEG_FINALIZER, { last: last && isDeleting });
}

/** Tells the record's own NEGs from those that only share their name. */
function sortNegs(
  record: Svcneg,
  origin: ServicePort,
  context: Context,
): { owned: Neg[]; alike: { neg: Neg; ownership: Ownership }[] } {
  const named = negsNamedBy(record, context.facts).map((neg) => ({
    neg,
    ownership: ownershipOf(neg, context, [origin]),
  }));
  return {
    owned: named.filter(({ ownership }) => isSamePort(ownership.origin, origin)).map(({ neg }) => neg),
    alike: named.filter(({ ownership }) => !isSamePort(ownership.origin, origin)),
  };
}

function checkListing(owned: readonly Neg[], { facts }: Context): Check {
  const gap = gapOf(facts.read(negs));
  if (gap) return unreadable('NEGs', negs.name, gap);
  const zones = owned.flatMap(({ address }) => address.zone ?? []);
  const found =
    owned.length > 0 ? `It has NEGs in ${listed([...new Set(zones)], Infinity)}.` : 'No zone has a NEG of its own.';
  return { check: 'NEGs', source: negs.name, ...clear(found) };
}

function checkSameName(record: Svcneg, neg: Neg, { check, origin, isAnotherClusters }: Ownership): Check {
  if (check.verdict === 'unknown') return check;
  const heading = { check: 'Same name', source: check.source };
  if (origin !== undefined || isAnotherClusters === true || !referenceTo(neg, record)) {
    return { ...heading, ...clear(`NEG ${placeOf(neg)} is not its own. ${check.found}`) };
  }
  const found = `It lists NEG ${placeOf(neg)}, which is not proven to be its own and would be left with no record. ${check.found}`;
  return { ...heading, ...objection('review', found) };
}

function checkOtherFinalizers(record: Svcneg): Check[] {
  if (record.metadata.deletionTimestamp === undefined) return [];
  const others = otherFinalizers(record);
  const answer =
    others.length > 0
      ? objection(
          'blocked',
          `Its NEGs and their finalizer are gone, but ${listed(others)} holds it until its owner removes that.`,
        )
      : objection('in-flight', 'It is being deleted, and nothing holds it: look again in a moment.');
  return [{ check: 'Finalizers', source: svcnegs.name, ...answer }];
}

function otherFinalizers({ metadata }: Svcneg): string[] {
  return metadata.finalizers.filter((finalizer) => finalizer !== NEG_FINALIZER);
}

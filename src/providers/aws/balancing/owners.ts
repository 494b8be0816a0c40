// Whether the Ingress, Service or Gateway that something was made for still wants it.
import { describeObject, namespacedName } from '../../../common/ids.ts';
import { sentenceOf } from '../../../common/next-step.ts';
import { latest, parseTime } from '../../../common/time.ts';
import { ask, checkGaps, valueOf, type Facts, type Index } from '../../../engine/model/facts.ts';
import { linkTo, type Witness } from '../../../engine/model/kind.ts';
import { clear, objection, type Answer } from '../../../engine/model/verdict.ts';
import { loadBalancerNameOf } from '../../kubernetes/load-balancers.ts';
import { absenceNamed } from '../../kubernetes/lookups.ts';
import { objectId, type KubeObject, type KubeSource } from '../../kubernetes/object.ts';
import { gateways, ingresses, services, type Ingress, type Service } from '../../kubernetes/sources.ts';
import { classParamsSources, ingressClasses } from './cluster-sources.ts';
import type { Findings } from './findings.ts';
import { GROUP_SOURCES, ingressGroups, membershipOf } from './ingress-groups.ts';
import { describeOwner, type Marks, type Owner } from './marks.ts';

const CHECK = 'Owner';
const IMPLICIT_FINALIZER = 'ingress.k8s.aws/resources';

const SOURCES: Record<Exclude<Owner['type'], 'Ingress group'>, KubeSource> = {
  Ingress: ingresses,
  Service: services,
  Gateway: gateways,
};

export const OWNER_WITNESSES: readonly Witness<unknown>[] = [
  ...Object.values(SOURCES).map((source) => ({ source, isAskedByName: true })),
  ...[ingressClasses, ...classParamsSources].map((source) => ({ source })),
];

const servicesByCloudName: Index<Service> = {
  source: services,
  keysOf: ({ metadata: { uid } }) => uid && loadBalancerNameOf(uid),
};

export function checkOwner(marks: Marks, facts: Facts, isRetired: boolean): Findings {
  const { owner, cloudName } = marks;
  if (isRetired) return { checks: [], chain: owner && [{ ...linkOf(owner), state: 'named' }] };
  if (cloudName !== undefined) return checkByUid(cloudName, owner, facts);
  if (!owner) return { checks: [] };
  return owner.type === 'Ingress group'
    ? checkGroup(owner, facts)
    : checkByName(SOURCES[owner.type], owner, marks, facts);
}

/** The Load Balancer Controller finds its resources by their tags, so an owner that is created again adopts them. */
function checkByName(source: KubeSource, owner: Owner, { maker }: Marks, facts: Facts): Findings {
  const lookup = facts.byId(source, objectId(source.type, owner));
  const title = describeOwner(owner);
  const check = ask(CHECK, lookup, {
    found(object) {
      const left = maker === 'controller' && source === ingresses ? groupMovedTo(object as Ingress, facts) : undefined;
      if (left === undefined) return answerExisting(owner.type, [object]);
      return objection('review', `${title} has moved to group ${left}, and the controller no longer looks after this.`);
    },
    missing: () => clear(`${title} does not exist.`),
    absent: () =>
      objection(
        'review',
        `This cluster does not serve ${source.type.kind}s, so it may not be the one that had ${title}.`,
      ),
  });
  const { type, name } = linkOf(owner);
  return {
    checks: [check],
    absences: absenceNamed(facts, source, owner.name, owner.namespace),
    chain: [linkTo(type, name, lookup)],
    lastActiveAt: deletedAt([valueOf(lookup)]),
  };
}

function groupMovedTo(ingress: Ingress, facts: Facts): string | undefined {
  return ingress.metadata.finalizers.includes(IMPLICIT_FINALIZER) ? undefined : membershipOf(ingress, facts).groups[0];
}

/** The cloud controller goes by the UID, so a Service that is created again gets a load balancer of its own. */
function checkByUid(cloudName: string, owner: Owner | undefined, facts: Facts): Findings {
  const lookup = facts.byKey(servicesByCloudName, cloudName);
  const namesake = owner && valueOf(facts.byId(services, objectId(services.type, owner)));
  const title = owner ? describeOwner(owner) : 'Its Service';
  const check = ask(CHECK, lookup, {
    found: (found) => answerExisting('Service', found),
    missing() {
      if (!namesake) return clear(`${title} does not exist, and no other Service's UID gives the name ${cloudName}.`);
      if (!namesake.metadata.uid) return answerExisting('Service', [namesake]);
      return clear(`${title} was created again with another UID, and the new one does not take over ${cloudName}.`);
    },
  });
  return {
    checks: [check],
    absences: lookup.state === 'missing' ? absenceNamed(facts, services, owner?.name, owner?.namespace) : [],
    chain: owner && [linkTo('Service', linkOf(owner).name, lookup)],
    lastActiveAt: deletedAt(valueOf(lookup) ?? []),
  };
}

function checkGroup(owner: Owner, facts: Facts): Findings {
  const { members: byGroup, gap } = facts.derive(ingressGroups);
  const members = byGroup.get(owner.name) ?? [];
  const heading = { check: CHECK, source: ingresses.name };
  const answer =
    members.length > 0
      ? answerExisting('Ingress', members, owner)
      : clear(`No Ingress belongs to group ${owner.name}.`);
  const found = { checks: [{ ...heading, ...answer }], lastActiveAt: deletedAt(members) };
  if (answer.verdict === 'in-use') return { ...found, chain: [{ ...linkOf(owner), state: 'present' }] };

  const unread = checkGaps(CHECK, facts, GROUP_SOURCES);
  const chain = [{ ...linkOf(owner), state: 'unknown' } as const];
  if (unread.length > 0) return { checks: unread, chain };
  if (gap)
    return { checks: [{ ...heading, ...objection('unknown', `${gap.error} ${sentenceOf(gap.fix)}`) }], gap, chain };
  return { ...found, chain: [{ ...linkOf(owner), state: members.length > 0 ? 'present' : 'missing' }] };
}

/** An owner that is being deleted keeps it for the grace, which runs from its deletion. */
function answerExisting(kind: string, objects: readonly KubeObject[], group?: Owner): Answer {
  const live = objects.find(({ metadata }) => !metadata.deletionTimestamp);
  const { name = '', namespace } = (live ?? objects[0])?.metadata ?? {};
  const title = describeObject({ kind, name, namespace });
  if (!live) return objection('review', `${title} is being deleted, and its controller has not removed this.`);
  return objection(
    'in-use',
    group ? `${title} belongs to its group ${group.name}.` : `It was made for ${title}, which exists.`,
  );
}

function deletedAt(objects: readonly (KubeObject | undefined)[]): number | undefined {
  return latest(...objects.map((object) => parseTime(object?.metadata.deletionTimestamp)));
}

function linkOf({ type, namespace, name }: Owner): { type: string; name: string } {
  return { type, name: namespacedName({ namespace, name }) };
}

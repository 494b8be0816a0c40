// The cluster's objects that name a load balancer or a group. AWS knows of none of these ties.
import { describeObject } from '../../../common/ids.ts';
import { withKubectl, type NextStep } from '../../../common/next-step.ts';
import { checkGaps, valueOf, type Facts, type Index } from '../../../engine/model/facts.ts';
import { clear, objection, type Check } from '../../../engine/model/verdict.ts';
import { shownAddresses } from '../../kubernetes/load-balancers.ts';
import type { KubeObject, KubeSource } from '../../kubernetes/object.ts';
import { routeSources, udpRoutes } from '../../kubernetes/routes.ts';
import { gateways, ingresses, services } from '../../kubernetes/sources.ts';
import {
  balancerConfigurations,
  bindingSources,
  eniConfigs,
  nodeClassSources,
  securityGroupPolicies,
} from './cluster-sources.ts';
import { describeOwner, isLabelledFor, type Owner } from './marks.ts';

const CONTROLLER_FINALIZER = /^((ingress|service|elbv2)\.k8s\.aws\/resources$|(group\.ingress|gateway)\.k8s\.aws\/)/;
export const HAS_FINALIZER = 'finalizer';

export interface Referrers extends Index<KubeObject> {
  source: KubeSource;
}

function referrers<T extends KubeObject>(
  source: KubeSource<T>,
  keysOf: (object: T) => readonly (string | undefined)[],
): Referrers {
  return { source, keysOf };
}

function annotationsLike(key: RegExp, { metadata }: KubeObject): string[] {
  return Object.entries(metadata.annotations).flatMap(([name, value]) => (key.test(name) ? value : []));
}

const hostsOf = (object: Parameters<typeof shownAddresses>[0]): string[] =>
  // An owner that is being deleted shows it to the last.
  object.metadata.deletionTimestamp ? [] : shownAddresses(object).map((host) => host.toLowerCase());

/** By a DNS name in lower case. */
export const SHOWING_HOST = [referrers(ingresses, hostsOf), referrers(services, hostsOf), referrers(gateways, hostsOf)];

/** By ARN or name. */
export const NAMING_TARGET_GROUP = [
  ...bindingSources.map((source) => referrers(source, ({ spec }) => [spec.targetGroupARN, spec.targetGroupName])),
  // Any word of an action counts, so that one that does not parse still keeps what it names.
  referrers(ingresses, (ingress) =>
    annotationsLike(/\/actions\./, ingress).flatMap((action) => action.replaceAll('\\', '').split(/[^\w:/-]+/)),
  ),
  ...[...routeSources, udpRoutes].map((source) =>
    referrers(source, ({ spec }) =>
      spec.rules.flatMap(({ backendRefs }) =>
        backendRefs.flatMap(({ kind, name }) => (kind === 'TargetGroupName' ? name : [])),
      ),
    ),
  ),
];

const annotatedGroups = (object: KubeObject): string[] =>
  annotationsLike(/security-groups$/, object).flatMap((list) => list.split(',').map((each) => each.trim()));

/** By id or name. */
export const NAMING_SECURITY_GROUP = [
  referrers(ingresses, annotatedGroups),
  referrers(services, annotatedGroups),
  ...bindingSources.map((source) =>
    referrers(source, ({ spec }) =>
      spec.networking.ingress.flatMap(({ from }) => from.map(({ securityGroup }) => securityGroup.groupID)),
    ),
  ),
  referrers(balancerConfigurations, ({ spec }) => spec.securityGroups),
  ...nodeClassSources.map((source) =>
    referrers(source, ({ status }) => [...status.securityGroups, ...status.podSecurityGroups].map(({ id }) => id)),
  ),
  referrers(eniConfigs, ({ spec }) => spec.securityGroups),
  referrers(securityGroupPolicies, ({ spec }) => spec.securityGroups.groupIds),
];

/** Under `HAS_FINALIZER`: what the Load Balancer Controller has taken on. */
export const CONTROLLERS_OBJECTS = [ingresses, services, gateways, ...bindingSources].map((source: KubeSource) =>
  referrers(source, ({ metadata }) =>
    metadata.finalizers.some((each) => CONTROLLER_FINALIZER.test(each)) ? [HAS_FINALIZER] : [],
  ),
);

interface Search {
  check: string;
  among: readonly Referrers[];
  keys: readonly (string | undefined)[];
  /** Follows the object's name. */
  found: string;
  missing: string;
  /** Whose TargetGroupBindings hold it and do not use it, because that owner is gone. */
  owner?: Owner;
}

/** Objects to every object that is found. With none, a list that could not be read leaves it unknown. */
export function checkReferrers(facts: Facts, search: Search): { checks: Check[]; release: NextStep[] } {
  const { check, among, keys, owner } = search;
  const hits = among.flatMap((index) => {
    const objects = new Set(keys.flatMap((key) => valueOf(facts.byKey(index, key)) ?? []));
    return [...objects].map(({ metadata }) => ({ ...index.source.type, ...metadata, source: index.source.name }));
  });
  const user = hits.find(
    ({ kind, labels }) => !(owner && kind === 'TargetGroupBinding' && isLabelledFor(labels, owner)),
  );
  if (user) {
    return {
      checks: [{ check, source: user.source, ...objection('in-use', `${describeObject(user)} ${search.found}`) }],
      release: [],
    };
  }

  const sources = among.map(({ source }) => source);
  const held = hits.map((binding) => {
    const found = `${describeObject(binding)}, which was made for ${owner ? describeOwner(owner) : 'it'} and is left over, ${search.found} Delete that first.`;
    return { check, source: binding.source, ...objection('blocked', found) };
  });
  const checks = [...checkGaps(check, facts, sources), ...held];
  return {
    checks: checks.length > 0 ? checks : [{ check, source: sources[0]?.name ?? '', ...clear(search.missing) }],
    release: hits.map(({ plural, group, name, namespace = '' }) =>
      withKubectl(
        'Delete the TargetGroupBinding, which nothing owns.',
        'delete',
        `${plural}.${group}`,
        name,
        '-n',
        namespace,
      ),
    ),
  };
}

// Which Ingresses share a load balancer.
import { groupBy } from '../../../common/collections.ts';
import { namespacedName } from '../../../common/ids.ts';
import { withKubectl } from '../../../common/next-step.ts';
import { valueOf, type Facts } from '../../../engine/model/facts.ts';
import { seenItems, type Gap } from '../../../engine/model/source.ts';
import { objectId } from '../../kubernetes/object.ts';
import { ingresses, type Ingress } from '../../kubernetes/sources.ts';
import { classParamsSources, ingressClasses } from './cluster-sources.ts';

const GROUP_ANNOTATION = 'alb.ingress.kubernetes.io/group.name';
const GROUP_FINALIZER = /^group\.ingress\.(?:k8s\.aws|eks\.amazonaws\.com)\/(.+)$/;
const DEFAULT_CLASS_ANNOTATION = 'ingressclass.kubernetes.io/is-default-class';

export const GROUP_SOURCES = [ingresses, ingressClasses, ...classParamsSources];

interface Membership {
  /** Parameters override the annotation, and a finalizer outlasts both. All count. */
  groups: string[];
  /** Set when its class could put it in any group. */
  gap?: Gap;
}

export function membershipOf(ingress: Ingress, facts: Facts): Membership {
  const { annotations, finalizers } = ingress.metadata;
  const byClass = classesOf(ingress, facts).map((name) => groupOfClass(name, facts));
  const named = [
    annotations[GROUP_ANNOTATION],
    ...finalizers.map((finalizer) => GROUP_FINALIZER.exec(finalizer)?.[1]),
    ...byClass.map(({ group }) => group),
  ];
  const lacking = byClass.find(({ lacks }) => lacks)?.lacks;
  const { name, namespace = '' } = ingress.metadata;
  return {
    groups: named.flatMap((group) => group || []),
    gap:
      lacking === undefined
        ? undefined
        : {
            error: `Ingress ${namespacedName(ingress.metadata)} needs ${lacking}, which does not exist, so it may belong to any group.`,
            fix: withKubectl(
              'Create that, or correct or delete the Ingress.',
              'describe',
              'ingress',
              name,
              '-n',
              namespace,
            ),
          },
  };
}

/** Of the Ingresses that were seen. Use with `facts.derive`. */
export function ingressGroups(facts: Facts): { members: Map<string, Ingress[]>; gap?: Gap } {
  const all = new Map(seenItems(facts.read(ingresses)).map((ingress) => [ingress, membershipOf(ingress, facts)]));
  return {
    members: groupBy(all.keys(), (ingress) => all.get(ingress)?.groups),
    gap: [...all.values()].find(({ gap }) => gap)?.gap,
  };
}

function classesOf({ spec }: Ingress, facts: Facts): string[] {
  if (spec.ingressClassName) return [spec.ingressClassName];
  return seenItems(facts.read(ingressClasses))
    .filter(({ metadata }) => metadata.annotations[DEFAULT_CLASS_ANNOTATION] === 'true')
    .map(({ metadata }) => metadata.name);
}

function groupOfClass(name: string, facts: Facts): { group?: string; lacks?: string } {
  const ingressClass = valueOf(facts.byId(ingressClasses, objectId(ingressClasses.type, { name })));
  if (!ingressClass) return { lacks: `IngressClass ${name}` };
  const { parameters } = ingressClass.spec;
  const source = classParamsSources.find(
    ({ type }) => type.group === parameters?.apiGroup && type.kind === parameters.kind,
  );
  if (!parameters || !source) return {};
  const params = valueOf(facts.byId(source, objectId(source.type, { name: parameters.name })));
  return params ? { group: params.spec.group.name } : { lacks: `IngressClassParams ${parameters.name}` };
}

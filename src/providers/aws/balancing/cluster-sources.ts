// The objects, besides owners, that say which of AWS's load balancers and groups a cluster wants.
import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import {
  kubeSource,
  listOf,
  optional,
  optionalText,
  section,
  type ItemOf,
  type KubeType,
} from '../../kubernetes/object.ts';

const stage = READ_STAGE.clusterOwner;
const custom = { stage, isCustom: true };
const controller = { ...custom, group: 'elbv2.k8s.aws', versions: ['v1beta1'] } as const;
const autoMode = { ...custom, group: 'eks.amazonaws.com', versions: ['v1'] } as const;

/** The Load Balancer Controller and Auto Mode each serve the type in a group of their own. The bare plural names neither, since kubectl would pick one. */
function inBothGroups(kind: string, plural: string): KubeType[] {
  return [
    { ...controller, kind, plural, name: `elbv2-${plural}` },
    { ...autoMode, kind, plural, name: `auto-mode-${plural}` },
  ];
}

export const ingressClasses = kubeSource(
  { stage, group: 'networking.k8s.io', versions: ['v1'], kind: 'IngressClass', plural: 'ingressclasses' },
  { spec: section({ parameters: optional(z.object({ apiGroup: optionalText, kind: z.string(), name: z.string() })) }) },
);

export const classParamsSources = inBothGroups('IngressClassParams', 'ingressclassparams').map((type) =>
  kubeSource(type, { spec: section({ group: section({ name: optionalText }) }) }),
);

const peer = z.object({ securityGroup: section({ groupID: optionalText }) });

export const bindingSources = inBothGroups('TargetGroupBinding', 'targetgroupbindings').map((type) =>
  kubeSource(type, {
    spec: section({
      targetGroupARN: optionalText,
      targetGroupName: optionalText,
      networking: section({ ingress: listOf(z.object({ from: listOf(peer) })) }),
    }),
  }),
);

export const balancerConfigurations = kubeSource(
  {
    ...custom,
    group: 'gateway.k8s.aws',
    versions: ['v1beta1'],
    kind: 'LoadBalancerConfiguration',
    plural: 'loadbalancerconfigurations',
  },
  { spec: section({ securityGroups: listOf(z.string()) }) },
);

const resolvedGroups = listOf(z.object({ id: optionalText }));

/** Karpenter's, and Auto Mode's. */
export const nodeClassSources = [
  {
    ...custom,
    group: 'karpenter.k8s.aws',
    versions: ['v1', 'v1beta1'] as const,
    kind: 'EC2NodeClass',
    plural: 'ec2nodeclasses',
  },
  { ...autoMode, kind: 'NodeClass', plural: 'nodeclasses', name: 'auto-mode-nodeclasses' },
].map((type) =>
  kubeSource(type, { status: section({ securityGroups: resolvedGroups, podSecurityGroups: resolvedGroups }) }),
);

export const eniConfigs = kubeSource(
  { ...custom, group: 'crd.k8s.amazonaws.com', versions: ['v1alpha1'], kind: 'ENIConfig', plural: 'eniconfigs' },
  { spec: section({ securityGroups: listOf(z.string()) }) },
);

export const securityGroupPolicies = kubeSource(
  {
    ...custom,
    group: 'vpcresources.k8s.aws',
    versions: ['v1beta1'],
    kind: 'SecurityGroupPolicy',
    plural: 'securitygrouppolicies',
  },
  { spec: section({ securityGroups: section({ groupIds: listOf(z.string()) }) }) },
);

export type TargetGroupBinding = ItemOf<(typeof bindingSources)[number]>;

// The types that the cloud provider edits for LoadBalancer Services. Flotsam only reads them.
import * as z from 'zod';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import { innerSource, READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, type ItemOf } from '../../kubernetes/object.ts';
import { outerIdOf } from '../id.ts';
import { armParser, azCommand, type ArmSource } from './descriptor.ts';
import { envelope, nested, reference, references, respelled, text, type ArmResource } from './fields.ts';

const OUTLIVED_SERVICE: LeakExplanation = {
  code: 'load-balancer-outlived-service',
  confidence: 'possible',
  origin: 'left by a removed Service',
  explanation:
    'The Service went before the cloud controller had cleaned up after it, as when its finalizer is removed by hand.',
  remedy:
    'Remove them by hand, with the commands that a scan gives. Let a LoadBalancer Service finish deleting by itself.',
};

const CLI_SPELLINGS = {
  frontendIpConfiguration: 'frontendIPConfiguration',
  frontendIpConfigurations: 'frontendIPConfigurations',
  privateIpAddress: 'privateIPAddress',
  publicIpAddress: 'publicIPAddress',
  loadBalancerFrontendIPConfigurations: 'loadBalancerFrontendIpConfigurations',
};

function propertiesOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return respelled(CLI_SPELLINGS, z.object(shape));
}

interface Child<Properties> {
  id: string;
  name: string;
  properties: Properties;
}

function childrenOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Child<z.output<z.ZodObject<Shape>>>[]> {
  return listOf(z.preprocess(nested, z.object({ id: z.string(), name: z.string(), properties: propertiesOf(shape) })));
}

function readOnly<T extends ArmResource & { properties: object }>(
  { provenBy, ...info }: Pick<ArmSource, 'name' | 'type' | 'plural' | 'api' | 'exported'> & { provenBy: string[] },
  schema: z.ZodType<T & { properties: Record<string, unknown> }>,
): ArmSource<T> {
  return {
    ...info,
    ...armParser(info.type, provenBy, schema),
    stage: READ_STAGE.cloudPart,
    outerIdOf,
    explainLeak: () => OUTLIVED_SERVICE,
  };
}

export const loadBalancers = readOnly(
  {
    name: 'azure-load-balancers',
    type: 'Microsoft.Network/loadBalancers',
    plural: 'load balancers',
    api: 'loadBalancers',
    provenBy: ['resourceGuid'],
    exported: azCommand('network lb list'),
  },
  envelope.extend({
    properties: propertiesOf({
      resourceGuid: text,
      provisioningState: text,
      frontendIPConfigurations: childrenOf({ privateIPAddress: text, subnet: reference, publicIPAddress: reference }),
      loadBalancingRules: childrenOf({ frontendIPConfiguration: reference, probe: reference }),
      probes: childrenOf({}),
      inboundNatRules: childrenOf({ frontendIPConfiguration: reference }),
      inboundNatPools: childrenOf({ frontendIPConfiguration: reference }),
      outboundRules: childrenOf({ frontendIPConfigurations: references }),
    }),
  }),
);

export const securityGroups = readOnly(
  {
    name: 'azure-network-security-groups',
    type: 'Microsoft.Network/networkSecurityGroups',
    plural: 'network security groups',
    api: 'networkSecurityGroups',
    provenBy: ['resourceGuid'],
    exported: azCommand('network nsg list'),
  },
  envelope.extend({
    properties: propertiesOf({
      resourceGuid: text,
      provisioningState: text,
      securityRules: childrenOf({ destinationAddressPrefix: text, destinationAddressPrefixes: listOf(z.string()) }),
    }),
  }),
);

export const privateLinkServices = readOnly(
  {
    name: 'azure-private-link-services',
    type: 'Microsoft.Network/privateLinkServices',
    plural: 'private link services',
    api: 'privateLinkServices',
    provenBy: ['provisioningState'],
    exported: azCommand('network private-link-service list'),
  },
  envelope.extend({
    properties: propertiesOf({
      provisioningState: text,
      loadBalancerFrontendIpConfigurations: references,
      privateEndpointConnections: childrenOf({
        privateEndpoint: reference,
        privateLinkServiceConnectionState: z.object({ status: text }).nullish(),
      }),
    }),
  }),
);

export type LoadBalancer = ItemOf<typeof loadBalancers>;
export type SecurityGroup = ItemOf<typeof securityGroups>;
export type PrivateLinkService = ItemOf<typeof privateLinkServices>;

/** Each child with the resource that it lies in. */
export function inside<Outer, T>(outer: Outer, children: readonly T[]): (T & { outer: Outer })[] {
  return children.map((child) => ({ ...child, outer }));
}

export const frontends = innerSource(loadBalancers, (each) => inside(each, each.properties.frontendIPConfigurations));
export const balancingRules = innerSource(loadBalancers, (each) => inside(each, each.properties.loadBalancingRules));
export const probes = innerSource(loadBalancers, (each) => inside(each, each.properties.probes));

export type Frontend = ItemOf<typeof frontends>;
export type BalancingRule = ItemOf<typeof balancingRules>;
export type Probe = ItemOf<typeof probes>;

// The routes of the Gateway API, as far as they name backends.
import * as z from 'zod';
import { READ_STAGE } from '../../engine/model/source.ts';
import { kubeSource, listOf, optional, optionalText, section, type ItemOf } from './object.ts';

const backendRef = { kind: optionalText, namespace: optionalText, name: z.string(), port: optional(z.number()) };
const filters = listOf(z.object({ requestMirror: optional(z.object({ backendRef: z.object(backendRef) })) }));
const routeShape = {
  spec: section({ rules: listOf(z.object({ filters, backendRefs: listOf(z.object({ ...backendRef, filters })) })) }),
};
const routeType = { group: 'gateway.networking.k8s.io', stage: READ_STAGE.clusterOwner, isCustom: true };

/** Those that GKE serves. */
export const routeSources = (
  [
    ['HTTPRoute', ['v1', 'v1beta1']],
    ['GRPCRoute', ['v1', 'v1alpha2']],
    ['TCPRoute', ['v1', 'v1alpha2']],
    ['TLSRoute', ['v1', 'v1alpha3', 'v1alpha2']],
  ] as const
).map(([kind, versions]) => kubeSource({ ...routeType, kind, versions, plural: `${kind.toLowerCase()}s` }, routeShape));

export const udpRoutes = kubeSource(
  { ...routeType, kind: 'UDPRoute', versions: ['v1', 'v1alpha2'], plural: 'udproutes' },
  routeShape,
);

export type Route = ItemOf<typeof udpRoutes>;

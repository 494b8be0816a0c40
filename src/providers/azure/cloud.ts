import { seenItems } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { findEnvironment } from './environments.ts';
import { reviseFiles } from './files.ts';
import { AZURE_SIDE, idOfProvider, isInScope } from './id.ts';
import { azureMachines } from './machines.ts';
import { passedOver } from './passed-over.ts';
import { AZURE_PRICES } from './prices.ts';
import { azureDisk } from './rules/disk.ts';
import { azureNic } from './rules/nic.ts';
import { azurePublicIp } from './rules/public-ip.ts';
import { azureVm } from './rules/vm.ts';
import { likeliestPlace, placesOf, placesOfNodes } from './scope.ts';

export const azure: Cloud = {
  side: AZURE_SIDE,
  title: 'Azure',
  accountNoun: 'Subscription',
  groupNoun: 'Resource group',
  canWiden: true,
  kinds: [azureNic, azureVm, azurePublicIp, azureDisk],
  neverExamined: ['load balancers', 'security groups', 'scale sets', 'snapshots', 'file shares', 'DNS records'],
  passedOver,
  scopeOptions: ['subscription', 'resourceGroup'],
  prices: AZURE_PRICES,
  machines: azureMachines,

  recognises: ({ options, providerIds }) =>
    Boolean(options.subscription ?? options.resourceGroup) || placesOfNodes(providerIds).length > 0,

  runsIn: (providerId, scope) => isInScope(idOfProvider(providerId) ?? '', scope),

  connect: async (request) => (await import('./client/connect.ts')).connectAzure(request),

  reviseFiles,

  scopeOfFiles(hints, read) {
    const ids = azure.kinds.flatMap((kind) => seenItems(read(kind.candidates)).map((item) => item.id));
    if (ids.length === 0) return undefined;
    const place = likeliestPlace(hints, [...placesOfNodes(hints.providerIds), ...placesOf(ids)]);
    const environment = findEnvironment({ name: hints.options.azureCloud, server: hints.server }).name;
    return place && { side: AZURE_SIDE, account: place.subscription, group: place.group, environment };
  },
};

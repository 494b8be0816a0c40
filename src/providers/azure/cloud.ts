import { listBehind, seenItems } from '../../engine/model/source.ts';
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
import { azureFrontend } from './service-parts/frontend.ts';
import { azurePrivateLinkService } from './service-parts/private-link.ts';
import { azureBalancingRule, azureProbe } from './service-parts/rules.ts';
import { azureSecurityEntry } from './service-parts/security.ts';

export const azure: Cloud = {
  side: AZURE_SIDE,
  title: 'Azure',
  accountNoun: 'Subscription',
  groupNoun: 'Resource group',
  canWiden: true,
  kinds: [
    azureNic,
    azureVm,
    azurePublicIp,
    azureDisk,
    azureFrontend,
    azureBalancingRule,
    azureProbe,
    azureSecurityEntry,
    azurePrivateLinkService,
  ],
  neverExamined: ['application gateways', 'scale sets', 'snapshots', 'file shares', 'DNS records'],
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
    const lists = new Set(azure.kinds.map((kind) => listBehind(kind.candidates)));
    const ids = [...lists].flatMap((list) => seenItems(read(list)).map((item) => item.id));
    if (ids.length === 0) return undefined;
    const place = likeliestPlace(hints, [...placesOfNodes(hints.providerIds), ...placesOf(ids)]);
    const environment = findEnvironment({ name: hints.options.azureCloud, server: hints.server }).name;
    return place && { side: AZURE_SIDE, account: place.subscription, group: place.group, environment };
  },
};

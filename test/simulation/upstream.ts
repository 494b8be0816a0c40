import { seenItems } from '../../src/engine/model/source.ts';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { vms } from '../../src/providers/azure/descriptors/vm.ts';
import { deleteResource } from '../../src/providers/azure/writes.ts';
import { nodeClaims } from '../../src/providers/kubernetes/sources.ts';
import { CloudGateway, ClusterGateway } from './gateways.ts';
import type { Sweeper } from './sweeper.ts';

/**
 * The NIC collector of Karpenter's Azure provider: a tagged NIC goes unless a VM or a NodeClaim has its name.
 * It runs inside its cluster, so it is spared the wrong scope and the wrong cluster.
 */
export const nameOnlyRule: Sweeper = async (process, { stage }) => {
  const { world } = process;
  process.staysPut = true;
  const cloud = new CloudGateway(process, stage.model, stage.ours.scope);
  const nicList = await cloud.list(nics);
  const evidence = { list: nics.name, moment: process.lastServed, at: world.now, others: new Map<string, number>() };
  const vmList = await cloud.list(vms);
  const claimList = await new ClusterGateway(process).list(nodeClaims);
  evidence.others.set(nodeClaims.name, process.lastServed);

  // It stops at a list that fails, but does not look at whether Resource Graph cut one short.
  const hasFailed = [nicList, vmList].some(({ status }) => status === 'failed' || status === 'forbidden');
  if (hasFailed || claimList.status !== 'ok') return;

  const names = [
    ...seenItems(vmList).map((vm) => vm.name),
    ...claimList.items.map((claim) => `aks-${claim.metadata.name}`),
  ];
  const doomed = seenItems(nicList).filter(
    ({ name, tags }) =>
      'karpenter.sh_nodepool' in tags && !('karpenter.azure.com_aksmachine_nodeclaim' in tags) && !names.includes(name),
  );
  await Promise.all(
    doomed
      .map((nic) => deleteResource(nics, nic))
      .map(({ summary, request }) => cloud.send(summary, request, evidence)),
  );
};

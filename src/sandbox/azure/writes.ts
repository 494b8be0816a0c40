import type { Reply, Request } from '../http/messages.ts';
import { isObject, listAt, merge, parseJson, textAt, valueAt } from '../json.ts';
import { uuidFor } from '../names.ts';
import { malformed, refusal } from './errors.ts';
import { kindOf, RESOURCE_KINDS, type ArmResource } from './resources.ts';
import type { AzureState } from './state.ts';
import type { ResourceStore } from './store.ts';

export function deleteResource(request: Request, state: AzureState): Reply {
  const { store, operations } = state;
  const resource = store.get(request.path);
  if (!resource) return { status: 204 };
  refuseIfHeld(resource, state);

  const { provisioningState } = resource.properties;
  store.patch(resource.id, { properties: { provisioningState: 'Deleting' } });
  const headers = operations.begin(request, resource, (succeeded) => {
    if (succeeded) removeWithDependents(store, resource);
    else store.patch(resource.id, { properties: { provisioningState } });
  });
  // Azure answers a NIC's delete with 200 although it still has to be polled.
  return { status: kindOf(resource.type) === 'nic' ? 200 : 202, headers };
}

export function createSnapshot(request: Request, { store, operations }: AzureState): Reply {
  const body = parseJson(request.body);
  const location = textAt(body, 'location');
  const sourceId = textAt(body, 'properties.creationData.sourceResourceId');
  if (!isObject(body) || !location || !sourceId) {
    throw malformed('InvalidParameter', 'A snapshot needs a location and creationData.sourceResourceId.');
  }
  const source = store.get(sourceId);
  if (!source) throw refusal('ResourceNotFound', { id: sourceId });

  const id = request.path;
  const createdTime = new Date().toISOString();
  const snapshot = merge(body as ArmResource, {
    id,
    name: id.slice(id.lastIndexOf('/') + 1),
    type: RESOURCE_KINDS.snapshot.type,
    createdTime,
    properties: {
      creationData: { sourceUniqueId: source.properties.uniqueId },
      diskSizeGB: source.properties.diskSizeGB,
      diskState: 'Unattached',
      provisioningState: 'Updating',
      timeCreated: createdTime,
      uniqueId: uuidFor(id.toLowerCase()),
    },
  });
  store.put(snapshot);
  const accepted = store.get(id);
  const headers = operations.begin(request, snapshot, (succeeded) =>
    store.patch(id, { properties: { provisioningState: succeeded ? 'Succeeded' : 'Failed' } }),
  );
  return { status: 202, headers, body: accepted };
}

/** Azure guards attached NICs, addresses and disks. Nothing guards a running VM. */
function refuseIfHeld(resource: ArmResource, { reservedUntilMs }: AzureState): void {
  const { id } = resource;
  const holders = [
    ['NicInUse', 'properties.virtualMachine.id'],
    ['NicInUse', 'properties.privateLinkService.id'],
    ['NicInUseWithPrivateEndpoint', 'properties.privateEndpoint.id'],
    ['PublicIPAddressCannotBeDeleted', 'properties.ipConfiguration.id'],
    ['PublicIPAddressCannotBeDeleted', 'properties.natGateway.id'],
    ...(kindOf(resource.type) === 'disk' ? ([['OperationNotAllowed', 'managedBy']] as const) : []),
  ] as const;
  for (const [code, path] of holders) {
    const holder = textAt(resource, path);
    if (holder) throw refusal(code, { id, holder });
  }
  if ((reservedUntilMs.get(id.toLowerCase()) ?? 0) > Date.now()) throw refusal('NicReservedForAnotherVm', { id });
  if (kindOf(resource.type) === 'nic' && resource.properties.provisioningState === 'Updating') {
    throw refusal('AnotherOperationInProgress', { id });
  }
}

function removeWithDependents(store: ResourceStore, { id }: ArmResource): void {
  const properties = store.get(id)?.properties;
  store.remove(id);

  for (const reference of listAt(properties, 'networkProfile.networkInterfaces')) {
    const nic = store.get(textAt(reference, 'id') ?? '');
    if (!nic) continue;
    if (textAt(reference, 'properties.deleteOption') === 'Delete') removeWithDependents(store, nic);
    else store.patch(nic.id, { properties: { virtualMachine: null, macAddress: null } });
  }
  for (const disk of [
    valueAt(properties, 'storageProfile.osDisk'),
    ...listAt(properties, 'storageProfile.dataDisks'),
  ]) {
    const diskId = textAt(disk, 'managedDisk.id') ?? '';
    const detached = { diskState: 'Unattached', LastOwnershipUpdateTime: new Date().toISOString() };
    if (textAt(disk, 'deleteOption') === 'Delete') store.remove(diskId);
    else store.patch(diskId, { managedBy: null, properties: detached });
  }
  for (const configuration of listAt(properties, 'ipConfigurations')) {
    const address = valueAt(configuration, 'properties.publicIPAddress');
    const addressId = textAt(address, 'id') ?? '';
    if (textAt(address, 'properties.deleteOption') === 'Delete') store.remove(addressId);
    else store.patch(addressId, { properties: { ipConfiguration: null } });
  }
}

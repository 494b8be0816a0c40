import * as z from 'zod';
import { isJson, type Json } from '../../common/json.ts';
import { READ_STAGE, type Source } from '../../engine/model/source.ts';
import { textMap, type ItemOf } from '../kubernetes/object.ts';
import { AZURE_SIDE, isOfType, parseArmId, RESOURCE_GROUP_TYPE } from './id.ts';

const text = z.string().nullish();
const reference = z.object({ id: text }).nullish();
const references = z.object({ id: text }).array().nullish();

const envelope = z.object({
  id: z.string(),
  name: z.string().min(1),
  location: text,
  tags: textMap,
  managedBy: text,
  /** Not part of the resource: the client adds these from Resource Manager's list of the group. */
  createdTime: text,
  changedTime: text,
});

export type ArmResource = z.output<typeof envelope>;

export interface ArmSource<T extends ArmResource = ArmResource> extends Source<T> {
  type: string;
  /** As in a sentence. */
  plural: string;
  /** The resource itself does not say when it was created. */
  lacksCreationTime?: boolean;
}

/** The Azure CLI prints a resource's `properties` at its top level. */
function nested(raw: unknown): unknown {
  return isJson(raw) && !isJson(raw.properties) ? { ...raw, properties: raw } : raw;
}

/** Accepts the spellings that other versions of the Azure CLI print. */
function respelled<T extends z.ZodType>(aliases: Record<string, string>, schema: T): z.ZodType<z.output<T>> {
  const pairs = Object.entries(aliases);
  return z.preprocess((raw) => {
    if (!isJson(raw)) return raw;
    return pairs.reduce((object, [alias, key]) => (object[alias] ? { ...object, [key]: object[alias] } : object), raw);
  }, schema);
}

interface ArmType extends Pick<ArmSource, 'name' | 'type' | 'plural' | 'stage' | 'lacksCreationTime'> {
  /** One of these must be there. A row whose properties a query left out would otherwise look unattached. */
  provenBy: readonly string[];
}

function armSource<T extends ArmResource & { properties: Json }>(
  { provenBy, ...info }: ArmType,
  schema: z.ZodType<T>,
): ArmSource<T> {
  return {
    ...info,
    side: AZURE_SIDE,
    parse(raw) {
      const resource = schema.parse(nested(raw));
      if (!isOfType(parseArmId(resource.id), info.type)) throw new Error(`id: not that of a ${info.type}`);
      if (provenBy.length > 0 && !provenBy.some((key) => resource.properties[key])) {
        throw new Error(`properties: ${provenBy.join(' and ')} are missing`);
      }
      return resource;
    },
    // `az resource list` prints null for the properties, and so says nothing about use.
    recognises: ({ id, properties }) =>
      typeof id === 'string' && properties !== null && isOfType(parseArmId(id), info.type),
  };
}

const ipConfigurationSchema = z.object({
  properties: respelled(
    { publicIpAddress: 'publicIPAddress' },
    z.object({
      subnet: reference,
      privateLinkConnectionProperties: z.object({ groupId: text }).nullish(),
      publicIPAddress: z
        .preprocess(nested, z.object({ id: text, properties: z.object({ deleteOption: text }) }).nullish())
        .optional(),
    }),
  ),
});

type IpConfiguration = z.output<typeof ipConfigurationSchema>;

const plainConfigurations = new Map<string, IpConfiguration>();

/** A NIC has up to 250 configurations that say only which subnet they are in, so those of one subnet share an object. */
function parseIpConfiguration(raw: unknown): IpConfiguration {
  const configuration = nested(raw);
  const properties = isJson(configuration) && isJson(configuration.properties) ? configuration.properties : {};
  const { subnet, privateLinkConnectionProperties, publicIPAddress, publicIpAddress } = properties;
  const subnetId = isJson(subnet) ? subnet.id : undefined;
  if (typeof subnetId !== 'string' || privateLinkConnectionProperties || publicIPAddress || publicIpAddress) {
    return ipConfigurationSchema.parse(configuration);
  }
  const shared = plainConfigurations.get(subnetId) ?? { properties: { subnet: { id: subnetId } } };
  plainConfigurations.set(subnetId, shared);
  return shared;
}

export const nics = armSource(
  {
    name: 'azure-nics',
    type: 'Microsoft.Network/networkInterfaces',
    plural: 'NICs',
    stage: READ_STAGE.cloudPart,
    lacksCreationTime: true,
    provenBy: ['resourceGuid', 'ipConfigurations'],
  },
  envelope.extend({
    properties: z.object({
      resourceGuid: text,
      provisioningState: text,
      virtualMachine: reference,
      privateEndpoint: reference,
      privateLinkService: reference,
      bareMetalServer: reference,
      hostedWorkloads: z.string().array().nullish(),
      linkedResourceType: text,
      workloadType: text,
      nicType: text,
      tapConfigurations: references,
      ipConfigurations: z
        .custom<unknown[]>(Array.isArray)
        .transform((all) => all.map(parseIpConfiguration))
        .nullish(),
    }),
  }),
);

const vmDisk = z.object({
  name: text,
  deleteOption: text,
  managedDisk: reference,
  /** Set on an ephemeral OS disk, which is no resource of its own. */
  diffDiskSettings: z.object({ option: text }).nullish(),
});

export const vms = armSource(
  {
    name: 'azure-vms',
    type: 'Microsoft.Compute/virtualMachines',
    plural: 'VMs',
    stage: READ_STAGE.cloudOwner,
    provenBy: ['vmId', 'storageProfile'],
  },
  envelope.extend({
    properties: z.object({
      vmId: text,
      provisioningState: text,
      timeCreated: text,
      priority: text,
      hardwareProfile: z.object({ vmSize: text }).nullish(),
      osProfile: z.object({ computerName: text }).nullish(),
      storageProfile: z.object({ osDisk: vmDisk.nullish(), dataDisks: vmDisk.array().nullish() }).nullish(),
      networkProfile: z
        .object({
          networkInterfaces: z
            .preprocess(nested, z.object({ id: z.string(), properties: z.object({ deleteOption: text }) }))
            .array()
            .nullish(),
        })
        .nullish(),
    }),
  }),
);

export const disks = armSource(
  {
    name: 'azure-disks',
    type: 'Microsoft.Compute/disks',
    plural: 'disks',
    stage: READ_STAGE.cloudPart,
    provenBy: ['uniqueId', 'diskState'],
  },
  envelope.extend({
    managedByExtended: z.string().array().nullish(),
    sku: z.object({ name: text }).nullish(),
    properties: respelled(
      { diskSizeGb: 'diskSizeGB', lastOwnershipUpdateTime: 'LastOwnershipUpdateTime' },
      z.object({
        uniqueId: text,
        provisioningState: text,
        timeCreated: text,
        diskState: text,
        diskSizeGB: z.number().nullish(),
        osType: text,
        networkAccessPolicy: text,
        publicNetworkAccess: text,
        diskAccessId: text,
        LastOwnershipUpdateTime: text,
      }),
    ),
  }),
);

export const publicIps = armSource(
  {
    name: 'azure-public-ips',
    type: 'Microsoft.Network/publicIPAddresses',
    plural: 'public IPs',
    stage: READ_STAGE.cloudPart,
    lacksCreationTime: true,
    provenBy: ['resourceGuid', 'publicIPAllocationMethod'],
  },
  envelope.extend({
    properties: respelled(
      { publicIpAllocationMethod: 'publicIPAllocationMethod', publicIpPrefix: 'publicIPPrefix' },
      z.object({
        resourceGuid: text,
        provisioningState: text,
        ipAddress: text,
        publicIPAllocationMethod: text,
        ipConfiguration: reference,
        natGateway: reference,
        publicIPPrefix: reference,
      }),
    ),
  }),
);

/** The bound group alone. Its tags can only add proof of ownership, so a scan is complete without it. */
export const resourceGroups = armSource(
  {
    name: 'azure-resource-group',
    type: RESOURCE_GROUP_TYPE,
    plural: 'the resource group',
    stage: READ_STAGE.cloudOwner,
    provenBy: [],
  },
  envelope.extend({ properties: z.object({}) }),
);

export type Nic = ItemOf<typeof nics>;
export type Vm = ItemOf<typeof vms>;
export type Disk = ItemOf<typeof disks>;
export type PublicIp = ItemOf<typeof publicIps>;

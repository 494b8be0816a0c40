import { describe, expect, test } from 'vitest';
import type { Item, Reading, Source } from '../../src/engine/model/source.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import type { ArmDescriptor } from '../../src/providers/azure/descriptors/descriptor.ts';
import { disks } from '../../src/providers/azure/descriptors/disk.ts';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { publicIps } from '../../src/providers/azure/descriptors/public-ip.ts';
import { vms } from '../../src/providers/azure/descriptors/vm.ts';
import {
  AKS,
  azureId,
  azureProviderId,
  csiDisk,
  graphRow,
  karpenterNic,
  karpenterVm,
  publicIp,
  type ArmResource,
} from '../../src/sandbox/index.ts';

/** As the Azure CLI prints it: every `properties` merged into its parent. */
function flattened(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(flattened);
  if (typeof value !== 'object' || value === null) return value;
  const { properties, ...rest } = value as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries({ ...rest, ...(properties as object) }).map(([key, each]) => [key, flattened(each)]),
  );
}

const SAMPLES: [ArmDescriptor, ArmResource][] = [
  [nics, karpenterNic('aks-a-1', { vm: 'aks-a-1', addresses: 3, publicIpId: azureId('publicIp', 'ip') })],
  [vms, karpenterVm('aks-a-1', { osDisk: 'managed', dataDisks: [{ name: 'data', deleteOption: 'Delete' }] })],
  [disks, csiDisk('pvc-1', { vm: 'aks-a-1' })],
  [publicIps, publicIp('ip', { services: ['default/web'], attached: true })],
];

describe.each(SAMPLES)('$0.name', (source, resource) => {
  const parsed = source.parse(resource);

  test('reads the same from the Azure CLI, Resource Graph and its own saved form', () => {
    expect(source.parse(flattened(resource))).toEqual(parsed);
    expect(source.parse(graphRow(resource))).toMatchObject({
      tags: parsed.tags,
      properties: (parsed as ArmResource).properties,
    });
    expect(source.parse(JSON.parse(JSON.stringify(parsed)))).toEqual(parsed);
  });

  test('recognises only its own type', () => {
    for (const [other, sample] of SAMPLES) expect(source.recognises(sample)).toBe(other === source);
    expect(source.recognises({ ...resource, id: `${resource.id}/extensions/cse` })).toBe(false);
    expect(source.recognises({ ...resource, properties: null })).toBe(false);
  });

  test('refuses a row without its properties, which would look unused', () => {
    const { id, name, tags } = resource;
    expect(() => source.parse({ id, name, tags })).toThrow(/missing/);
  });
});

test("older spellings of the Azure CLI's are understood", () => {
  const older = JSON.stringify([flattened(SAMPLES[0]?.[1]), flattened(SAMPLES[2]?.[1])])
    .replace('publicIPAddress"', 'publicIpAddress"')
    .replace('diskSizeGB', 'diskSizeGb')
    .replace('LastOwnership', 'lastOwnership');
  const [nic, disk] = JSON.parse(older);
  expect([nics.parse(nic), disks.parse(disk)]).toEqual([nics.parse(SAMPLES[0]?.[1]), disks.parse(SAMPLES[2]?.[1])]);
});

test("the scope of files is the Nodes' group, else the fullest, and nothing without Azure's resources", () => {
  const items = ['other', 'other', AKS.nodeGroup].map((resourceGroup, index) =>
    nics.parse(karpenterNic(`aks-a-${index}`, { resourceGroup })),
  );
  const scopeOf = (providerIds: string[], found: readonly Item[]) =>
    azure.scopeOfFiles(
      { options: {}, providerIds },
      <T extends Item>(source: Source<T>) =>
        ({ status: 'ok', items: source.name === nics.name ? found : [] }) as Reading<T>,
    );
  expect(scopeOf([azureProviderId('vm')], items)?.group).toBe(AKS.nodeGroup.toLowerCase());
  expect(scopeOf([], items)).toMatchObject({ account: AKS.subscriptionId, group: 'other' });
  expect(scopeOf([azureProviderId('vm')], [])).toBeUndefined();
});

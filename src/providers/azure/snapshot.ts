import { commandLine } from '../../common/text.ts';
import type { Backup } from '../../engine/model/backup.ts';
import { disks, type Disk } from './descriptors/disk.ts';
import { groupId, parseArmId, sameName } from './id.ts';

/** On the other types the size sets IOPS and throughput, and Azure refuses both. */
const TUNABLE_SKU = /^(UltraSSD|PremiumV2)_/i;

/** The Azure CLI splits a tag at its first `=`, takes `-x` for a flag, and replaces `@x` with the file `x`. */
const MISREAD_TAG = { key: /^[-@]|=|\p{C}/u, value: /^@|\p{C}/u };

type Flags = Record<string, string | number | null | undefined>;

/** The snapshot of this name beside the disk, and the way back from it. */
export function backupOf(disk: Disk, name: string): Backup {
  const { subscription = '', group = '' } = parseArmId(disk.id) ?? {};
  const id = `${groupId(subscription, group)}/providers/Microsoft.Compute/snapshots/${name}`;
  const place = { subscription, 'resource-group': group };
  const tags = Object.entries(disk.tags);
  const misread = tags.filter(([key, value]) => MISREAD_TAG.key.test(key) || MISREAD_TAG.value.test(value));
  const passed = tags.filter((tag) => !misread.includes(tag)).map(([key, value]) => `${key}=${value}`);
  return {
    id,
    name,
    restoreCommand: commandLine(
      'az disk create',
      { ...place, name: disk.name, source: id, ...settingsOf(disk) },
      passed.length > 0 ? ['--tags', ...passed] : [],
    ),
    afterRestore: [
      disk.properties.osType
        ? 'That brings back the disk, and not its VM. Attach it to one to read it.'
        : 'That brings back the disk under its old id, and no PersistentVolume. To mount it, create one with driver ' +
          'disk.csi.azure.com and that id as its volumeHandle, and bind a claim to it by volumeName.',
      ...(misread.length > 0
        ? [`Set these tags in the portal, since az would misread them: ${misread.map(([key]) => key).join(', ')}.`]
        : []),
    ],
    deleteCommand: commandLine('az snapshot delete', { ...place, name }),
  };
}

/** Earlier releases journalled a snapshot only as the summary of its write, beside the disk as it then was. */
export function backupOfIntent({ write, state }: { write: string; state?: unknown }): Backup | undefined {
  const [, name] = /^Snapshot disk \S+ as (\S+)$/.exec(write) ?? [];
  if (name === undefined) return undefined;
  try {
    return backupOf(disks.parse(state), name);
  } catch {
    // A damaged state must not hide the rest of the journal.
    return undefined;
  }
}

/** Left out, each would be a default: another zone, another type, Microsoft's key, or open to export. */
function settingsOf({ location, zones, sku, properties }: Disk): Flags {
  const { encryption, maxShares, networkAccessPolicy, publicNetworkAccess } = properties;
  return {
    location,
    zone: zones?.[0],
    sku: sku?.name,
    'os-type': properties.osType,
    'hyper-v-generation': properties.hyperVGeneration,
    ...(TUNABLE_SKU.test(sku?.name ?? '') && {
      'disk-iops-read-write': properties.diskIOPSReadWrite,
      'disk-mbps-read-write': properties.diskMBpsReadWrite,
      'logical-sector-size': properties.creationData?.logicalSectorSize,
    }),
    'max-shares': (maxShares ?? 1) > 1 ? maxShares : undefined,
    ...(encryption?.diskEncryptionSetId && {
      'disk-encryption-set': encryption.diskEncryptionSetId,
      'encryption-type': encryption.type,
    }),
    'network-access-policy': sameName(networkAccessPolicy, 'AllowAll') ? undefined : networkAccessPolicy,
    'public-network-access': sameName(publicNetworkAccess, 'Enabled') ? undefined : publicNetworkAccess,
    'disk-access': properties.diskAccessId,
  };
}

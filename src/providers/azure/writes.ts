import type { Write } from '../../engine/model/kind.ts';
import { AZURE_SIDE } from './id.ts';
import type { ArmResource, ArmSource, Disk } from './sources.ts';

export type AzureRequest =
  | { verb: 'delete'; source: ArmSource; id: string }
  /** Done only once the snapshot holds all of the data. */
  | { verb: 'snapshot'; disk: Disk; name: string };

export function deleteResource(source: ArmSource, noun: string, { id, name }: ArmResource): Write<AzureRequest> {
  return { side: AZURE_SIDE, summary: `Delete ${noun} ${name}`, last: true, request: { verb: 'delete', source, id } };
}

export function snapshotDisk(disk: Disk, name: string): Write<AzureRequest> {
  const summary = `Snapshot disk ${disk.name} as ${name}`;
  return { side: AZURE_SIDE, summary, last: false, request: { verb: 'snapshot', disk, name } };
}

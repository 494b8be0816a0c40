import { ec2Id, EKS, type Ec2Volume } from './resources.ts';
import { refusal } from './routes.ts';

export interface Ec2Snapshot {
  SnapshotId: string;
  VolumeId: string;
  VolumeSize: unknown;
  OwnerId: string;
  Description: string;
  State: 'pending' | 'completed' | 'error';
  StartTime: string;
}

const MIN_INTERVAL_MS = 15_000;

/** EBS snapshots. Each outlives its volume, and as in EC2 a request that is repeated makes another. */
export class Snapshots {
  readonly all: Ec2Snapshot[] = [];
  /** What becomes of a pending one once it has been read. */
  endAs: Ec2Snapshot['State'] = 'completed';

  /** `ageMs` makes one as if it had been started that long ago. */
  create({ VolumeId, Size }: Ec2Volume, Description: string, ageMs = 0): Ec2Snapshot {
    const startedAtMs = Date.now() - ageMs;
    const isTooSoon = (other: Ec2Snapshot): boolean =>
      other.VolumeId === VolumeId && Math.abs(startedAtMs - Date.parse(other.StartTime)) < MIN_INTERVAL_MS;
    if (this.all.some(isTooSoon)) throw refusal('SnapshotCreationPerVolumeRateExceeded');
    const snapshot: Ec2Snapshot = {
      SnapshotId: ec2Id('volume', `snapshot ${this.all.length}`).replace('vol', 'snap'),
      VolumeId,
      VolumeSize: Size,
      OwnerId: EKS.account,
      Description,
      State: 'pending',
      StartTime: new Date(startedAtMs).toISOString(),
    };
    this.all.push(snapshot);
    return snapshot;
  }

  describe(volumeIds: readonly string[]): object {
    const shown = this.all.filter(({ VolumeId }) => volumeIds.length === 0 || volumeIds.includes(VolumeId));
    const reply = { Snapshots: structuredClone(shown) };
    for (const snapshot of shown) if (snapshot.State === 'pending') snapshot.State = this.endAs;
    return reply;
  }
}

// A volume's snapshot: done only once EC2 shows it `completed`, and it holds what the volume does.
import * as z from 'zod';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { AccessCheck } from '../../../engine/model/access.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import { optionalText } from '../../kubernetes/object.ts';
import { AWS_SIDE, type Ec2List } from '../descriptors/descriptor.ts';
import { volumes } from '../descriptors/volume.ts';
import { backupOf, descriptionOf, type SnapshotRequest } from '../snapshot.ts';
import { resultOf } from './deletes.ts';
import type { Ec2 } from './ec2.ts';
import { AwsError } from './failures.ts';
import { followPages } from './pages.ts';
import { getOne } from './reader.ts';

const UNTIL_COMPLETED: PollSchedule = { firstWaitMs: SECOND / 20, maxWaitMs: 10 * SECOND, limitMs: 30 * MINUTE };
/** EC2 starts at most one snapshot of a volume in this time. By then it also lists one whose reply was lost. */
const RETRY_AFTER_MS = 15 * SECOND;
const TOO_SOON_CODES = ['SnapshotCreationPerVolumeRateExceeded', 'ConcurrentSnapshotLimitExceeded'];

const SNAPSHOTS: Pick<Ec2List<never, 'DescribeSnapshots'>, 'list'> = {
  list: { action: 'DescribeSnapshots', pageSize: 1000, itemsOf: (reply) => reply.Snapshots },
};

const snapshotSchema = z.object({
  SnapshotId: z.string().min(1),
  VolumeId: optionalText,
  State: z.string(),
  StateMessage: optionalText,
  Description: optionalText,
});

type Snapshot = z.output<typeof snapshotSchema>;

/** One try at one volume's snapshot. It sends at most one write. */
export class VolumeSnapshot {
  constructor(
    private readonly request: SnapshotRequest,
    private readonly ec2: Ec2,
    private readonly clock: Clock,
    private readonly stop: AbortSignal,
  ) {}

  async take(): Promise<WriteResult> {
    const result = await this.start().catch((error: unknown) => {
      if (!(error instanceof AwsError)) throw error;
      return this.stop.aborted ? deferred('The request was not waited for.') : resultOfFailure(error);
    });
    return 'reason' in result
      ? { ...result, reason: `The volume was kept, because it has no snapshot yet. ${result.reason}` }
      : result;
  }

  /** EC2 does not say when a volume was last attached, so only a snapshot that is watched from its start is trusted. */
  private async start(): Promise<WriteResult> {
    const earlier = (await this.listOwn()).filter(({ State }) => State === 'pending' || State === 'completed');

    // A second one would end no sooner, and every run that is repeated meanwhile would add one more.
    const unfinished = earlier.find(({ State }) => State === 'pending');
    if (unfinished) {
      const reason = `Snapshot ${unfinished.SnapshotId} has completed, but was not watched from its start.`;
      return this.follow(unfinished.SnapshotId, () => ({ status: 'retry', afterMs: 0, reason, declined: true }));
    }

    const { id } = this.request.snapshotOf;
    const made = await this.ec2.createSnapshot({ VolumeId: id, Description: descriptionOf(id) }, this.stop);
    const earlierIds = earlier.map(({ SnapshotId }) => SnapshotId);
    return this.follow(made, () => ({ status: 'done', backup: backupOf(this.request, made, earlierIds) }));
  }

  /** Watches the volume too, since a snapshot holds only what was there at its start. */
  private async follow(id: string, whenCompleted: () => WriteResult): Promise<WriteResult> {
    const fix = `Try again, which makes a new snapshot. This one is of no use: ${backupOf(this.request, id).deleteCommand}`;
    const check = async (): Promise<WriteResult | undefined> => {
      const snapshots = await this.listOwn().catch(ignorePassingFault);
      const snapshot = snapshots.find(({ SnapshotId }) => SnapshotId === id);
      if (snapshot?.State === 'error') {
        return { status: 'failed', reason: `Snapshot ${id} failed. ${snapshot.StateMessage ?? ''}`.trim(), fix };
      }
      const volume = await getOne(this.ec2, volumes, this.request.snapshotOf.id, this.stop);
      if (volume.status === 'found' && volume.item.Attachments.length > 0) {
        return { status: 'failed', reason: `It was attached while snapshot ${id} was being made.`, fix };
      }
      return snapshot?.State === 'completed' ? whenCompleted() : undefined;
    };
    const result = await pollUntilDone({ check }, UNTIL_COMPLETED, this.clock, this.stop);
    return result ?? deferred(`Snapshot ${id} has not been seen to complete.`);
  }

  private async listOwn(): Promise<Snapshot[]> {
    const { id } = this.request.snapshotOf;
    const query = {
      OwnerIds: ['self'],
      Filters: [{ Name: 'volume-id', Values: [id] }],
      MaxResults: SNAPSHOTS.list.pageSize,
    };
    const found: Snapshot[] = [];
    const pages = followPages('EC2', (NextToken) => this.ec2.describe(SNAPSHOTS, { ...query, NextToken }, this.stop));
    for await (const page of pages) found.push(...page.flatMap((raw) => snapshotSchema.safeParse(raw).data ?? []));
    return found.filter(({ VolumeId, Description }) => VolumeId === id && Description === descriptionOf(id));
  }
}

/** Never `denied`: a role without these still does all that it did before, and `doctor` must not fail it. */
export async function checkSnapshotAccess(ec2: Ec2, signal?: AbortSignal): Promise<AccessCheck> {
  const heading = { side: AWS_SIDE, check: 'Snapshot volumes' };
  const outcomes = await Promise.allSettled([
    ec2.describe(SNAPSHOTS, { DryRun: true }, signal),
    ec2.createSnapshot({ VolumeId: volumes.probe.madeUpId, DryRun: true }, signal),
  ]);
  const errors = outcomes.map((outcome): unknown => outcome.status === 'rejected' && outcome.reason);
  if (errors.every((error) => error instanceof AwsError && error.code === 'DryRunOperation')) {
    return { ...heading, status: 'ok', found: 'ec2:CreateSnapshot and ec2:DescribeSnapshots are allowed.' };
  }
  const refusal = errors.find((error) => error instanceof AwsError && error.type === 'forbidden');
  const found = refusal instanceof AwsError ? refusal.gap.error : 'A dry run on a made-up volume did not pass.';
  const fix =
    'A snapshot first needs ec2:CreateSnapshot and ec2:DescribeSnapshots, as in deploy/aws/sweeper-policy.json.';
  return { ...heading, status: 'unknown', found, fix };
}

function ignorePassingFault(error: unknown): Snapshot[] {
  if (error instanceof AwsError && error.type === 'transient') return [];
  throw error;
}

function resultOfFailure(error: AwsError): WriteResult {
  const result = resultOf(error, volumes.errorCodes);
  if (TOO_SOON_CODES.includes(error.code ?? ''))
    return { status: 'retry', afterMs: RETRY_AFTER_MS, reason: error.gap.error, declined: true };
  return result.status === 'retry' ? { ...result, afterMs: RETRY_AFTER_MS } : result;
}

function deferred(reason: string): WriteResult {
  return { status: 'deferred', afterMs: MINUTE, reason };
}

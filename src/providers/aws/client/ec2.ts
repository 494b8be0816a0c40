import { EC2Client, type Filter } from '@aws-sdk/client-ec2';
import { widelyShared } from '../../../net/signals.ts';
import type { Ec2Descriptor, Ec2List } from '../descriptors/descriptor.ts';
import { describeService, type AwsConnection } from './connection.ts';
import { EC2_COMMANDS, type Ec2Action, type Ec2Input, type Ec2Output } from './ec2-commands.ts';
import { malformedReply, type Call } from './failures.ts';

export const READ_ATTEMPTS = 4;

export interface Query {
  Filters?: Filter[];
  MaxResults?: number;
  NextToken?: string;
  DryRun?: boolean;
}

/** As IAM names it. */
export function permissionOf({ action }: { action: Ec2Action }): string {
  return `ec2:${action}`;
}

/** EC2 in the connection's region. Its methods throw only an `AwsError`. */
export class Ec2 {
  private readonly reader: EC2Client;
  /** Never retries: a second try of a write needs a second re-check. */
  private readonly writer: EC2Client;
  private readonly service: string;

  constructor(readonly connection: AwsConnection) {
    const config = connection.configFor('ec2');
    this.reader = new EC2Client({ ...config, maxAttempts: READ_ATTEMPTS });
    this.writer = new EC2Client({ ...config, maxAttempts: 1 });
    this.service = describeService('EC2', config);
  }

  async describe(
    { list }: Pick<Ec2List, 'list'>,
    query: Query,
    signal?: AbortSignal,
  ): Promise<{ items: unknown[]; next?: string }> {
    const { connection } = this;
    const call = this.callOf(list);
    const reply = await connection.attempt(call, async () => {
      await connection.credentials.fresh();
      // Otherwise EC2 hides what EKS Auto Mode manages, and a running instance would look gone.
      return send(this.reader, list.action, { ...query, IncludeManagedResources: true }, signal);
    });
    const items = list.itemsOf(reply);
    // The SDK reads any page that comes with a 200 as an empty reply, which must not pass for an empty region.
    if (!items) throw malformedReply(call);
    return { items, next: reply.NextToken || undefined };
  }

  /** Sends at once, with the keys that are already held. */
  async remove(
    { remove }: Ec2Descriptor,
    { id, DryRun }: { id: string; DryRun?: boolean },
    signal?: AbortSignal,
  ): Promise<void> {
    await this.connection.attempt(this.callOf(remove), () =>
      send(this.writer, remove.action, { ...remove.inputFor(id), DryRun }, signal),
    );
  }

  /** Likewise. Gives the snapshot's id. */
  async createSnapshot(input: Ec2Input<'CreateSnapshot'>, signal?: AbortSignal): Promise<string> {
    const call = this.callOf({ action: 'CreateSnapshot' });
    const { SnapshotId } = await this.connection.attempt(call, () =>
      this.writer.send(new EC2_COMMANDS.CreateSnapshot(input), { abortSignal: widelyShared(signal) }),
    );
    if (!SnapshotId) throw malformedReply(call);
    return SnapshotId;
  }

  private callOf(operation: { action: Ec2Action }): Call {
    return { action: permissionOf(operation), api: 'EC2', service: this.service };
  }
}

/** `ec2Descriptor` has checked each action's input and output. Here all are sent alike. */
function send(
  client: EC2Client,
  action: Ec2Action,
  input: object,
  signal?: AbortSignal,
): Promise<Ec2Output<'DescribeInstances'>> {
  const AnyCommand = EC2_COMMANDS[action] as typeof EC2_COMMANDS.DescribeInstances;
  return client.send(new AnyCommand(input), { abortSignal: widelyShared(signal) });
}

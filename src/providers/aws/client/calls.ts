import {
  DeleteNetworkInterfaceCommand,
  DeleteVolumeCommand,
  DescribeInstancesCommand,
  DescribeNetworkInterfacesCommand,
  DescribeVolumesCommand,
  TerminateInstancesCommand,
  type EC2Client,
  type Filter,
} from '@aws-sdk/client-ec2';
import type { Ec2Type } from '../sources.ts';

export interface Query {
  Filters?: Filter[];
  MaxResults?: number;
  NextToken?: string;
  DryRun?: boolean;
  IncludeManagedResources?: boolean;
}

interface Sending {
  abortSignal?: AbortSignal;
}

export interface Ec2Page {
  /** Left out when the reply has no such list at all, so that it is not EC2's. */
  items?: unknown[];
  next?: string;
}

interface Calls {
  /** As IAM names them. */
  actions: { describe: string; remove: string };
  pageSize: number;
  notFoundCode: string;
  describe(client: EC2Client, query: Query, sending: Sending): Promise<Ec2Page>;
  remove(client: EC2Client, request: { id: string; DryRun?: boolean }, sending: Sending): Promise<unknown>;
}

/** Every call that Flotsam makes to EC2. */
export const CALLS: Record<Ec2Type, Calls> = {
  instance: {
    actions: { describe: 'ec2:DescribeInstances', remove: 'ec2:TerminateInstances' },
    pageSize: 1000,
    notFoundCode: 'InvalidInstanceID.NotFound',
    async describe(client, query, sending) {
      const { Reservations, NextToken } = await client.send(new DescribeInstancesCommand(query), sending);
      const items = Reservations?.flatMap(({ Instances = [], OwnerId }) =>
        Instances.map((each) => ({ ...each, OwnerId })),
      );
      return { items, next: NextToken };
    },
    remove: (client, { id, DryRun }, sending) =>
      client.send(new TerminateInstancesCommand({ InstanceIds: [id], DryRun }), sending),
  },
  'network-interface': {
    actions: { describe: 'ec2:DescribeNetworkInterfaces', remove: 'ec2:DeleteNetworkInterface' },
    pageSize: 1000,
    notFoundCode: 'InvalidNetworkInterfaceID.NotFound',
    async describe(client, query, sending) {
      const { NetworkInterfaces, NextToken } = await client.send(new DescribeNetworkInterfacesCommand(query), sending);
      return { items: NetworkInterfaces, next: NextToken };
    },
    remove: (client, { id, DryRun }, sending) =>
      client.send(new DeleteNetworkInterfaceCommand({ NetworkInterfaceId: id, DryRun }), sending),
  },
  volume: {
    actions: { describe: 'ec2:DescribeVolumes', remove: 'ec2:DeleteVolume' },
    pageSize: 500,
    notFoundCode: 'InvalidVolume.NotFound',
    async describe(client, query, sending) {
      const { Volumes, NextToken } = await client.send(new DescribeVolumesCommand(query), sending);
      return { items: Volumes, next: NextToken };
    },
    remove: (client, { id, DryRun }, sending) =>
      client.send(new DeleteVolumeCommand({ VolumeId: id, DryRun }), sending),
  },
};

import {
  CreateSnapshotCommand,
  DeleteNetworkInterfaceCommand,
  DeleteSecurityGroupCommand,
  DeleteVolumeCommand,
  DescribeInstancesCommand,
  DescribeNetworkInterfacesCommand,
  DescribeSecurityGroupReferencesCommand,
  DescribeSecurityGroupRulesCommand,
  DescribeSecurityGroupsCommand,
  DescribeSnapshotsCommand,
  DescribeSubnetsCommand,
  DescribeVolumesCommand,
  DescribeVpcEndpointServiceConfigurationsCommand,
  GetSubnetCidrReservationsCommand,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';

/** The actions that a descriptor can name. Only these are bundled. */
export const EC2_COMMANDS = {
  DescribeInstances: DescribeInstancesCommand,
  TerminateInstances: TerminateInstancesCommand,
  DescribeNetworkInterfaces: DescribeNetworkInterfacesCommand,
  DeleteNetworkInterface: DeleteNetworkInterfaceCommand,
  DescribeVolumes: DescribeVolumesCommand,
  DeleteVolume: DeleteVolumeCommand,
  DescribeSnapshots: DescribeSnapshotsCommand,
  CreateSnapshot: CreateSnapshotCommand,
  DescribeSecurityGroups: DescribeSecurityGroupsCommand,
  DeleteSecurityGroup: DeleteSecurityGroupCommand,
  DescribeSecurityGroupRules: DescribeSecurityGroupRulesCommand,
  DescribeSecurityGroupReferences: DescribeSecurityGroupReferencesCommand,
  DescribeVpcEndpointServiceConfigurations: DescribeVpcEndpointServiceConfigurationsCommand,
  DescribeSubnets: DescribeSubnetsCommand,
  GetSubnetCidrReservations: GetSubnetCidrReservationsCommand,
};

export type Ec2Action = keyof typeof EC2_COMMANDS;

type CommandOf<Action extends Ec2Action> = InstanceType<(typeof EC2_COMMANDS)[Action]>;
export type Ec2Input<Action extends Ec2Action> = CommandOf<Action>['input'];
export type Ec2Output<Action extends Ec2Action> = Awaited<
  ReturnType<ReturnType<CommandOf<Action>['resolveMiddleware']>>
>['output'];

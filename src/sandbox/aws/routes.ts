import { Refusal } from '../http/messages.ts';
import {
  EKS,
  idOf,
  type Ec2Eni,
  type Ec2Instance,
  type Ec2Resource,
  type Ec2Type,
  type Ec2Volume,
} from './resources.ts';
import { isGroupHeld } from './security-groups.ts';
import type { Ec2State } from './state.ts';
import { ec2Error, type Ec2ErrorCode } from './xml.ts';

/** How the sandbox serves one type of resource. */
export interface Ec2Routes {
  describe: { action: string; listKey: string; entryOf?: (resource: Ec2Resource) => object };
  remove: { action: string; carryOut: (found: Ec2Resource[], state: Ec2State) => object };
  idParam: string;
  idFilter: string;
  stateFilter?: string;
  /** Further filters, each with the values that a resource has for it. */
  filters?: Record<string, ((resource: Ec2Resource) => unknown[]) | undefined>;
  notFound: Ec2ErrorCode;
}

export const ROUTES: Record<Ec2Type, Ec2Routes> = {
  instance: {
    describe: { action: 'DescribeInstances', listKey: 'Reservations', entryOf: reservationOf },
    remove: { action: 'TerminateInstances', carryOut: terminate },
    idParam: 'InstanceId',
    idFilter: 'instance-id',
    stateFilter: 'instance-state-name',
    notFound: 'InvalidInstanceID.NotFound',
  },
  eni: {
    describe: { action: 'DescribeNetworkInterfaces', listKey: 'NetworkInterfaces' },
    remove: {
      action: 'DeleteNetworkInterface',
      carryOut: deleteUnless((eni) => Boolean(eni.Attachment), 'InvalidParameterValue'),
    },
    idParam: 'NetworkInterfaceId',
    idFilter: 'network-interface-id',
    stateFilter: 'status',
    filters: { 'group-id': (eni) => ((eni as Ec2Eni).Groups ?? []).map(({ GroupId }) => GroupId) },
    notFound: 'InvalidNetworkInterfaceID.NotFound',
  },
  volume: {
    describe: { action: 'DescribeVolumes', listKey: 'Volumes' },
    remove: {
      action: 'DeleteVolume',
      carryOut: deleteUnless((volume) => (volume as Ec2Volume).Attachments.length > 0, 'VolumeInUse'),
    },
    idParam: 'VolumeId',
    idFilter: 'volume-id',
    stateFilter: 'status',
    notFound: 'InvalidVolume.NotFound',
  },
  securityGroup: {
    describe: { action: 'DescribeSecurityGroups', listKey: 'SecurityGroups' },
    remove: { action: 'DeleteSecurityGroup', carryOut: deleteUnless(isGroupHeld, 'DependencyViolation') },
    idParam: 'GroupId',
    idFilter: 'group-id',
    filters: { 'group-name': ({ GroupName }) => [GroupName] },
    notFound: 'InvalidGroup.NotFound',
  },
};

/** The body of a describe call, which is also what the AWS CLI prints. */
export function listOfType(type: Ec2Type, resources: Ec2Resource[]): object {
  const { listKey, entryOf } = ROUTES[type].describe;
  return { [listKey]: entryOf ? resources.map(entryOf) : resources };
}

export function refusal(code: Ec2ErrorCode, message?: string): Refusal {
  return new Refusal(ec2Error(code, message));
}

function reservationOf(instance: Ec2Resource): object {
  return { ReservationId: idOf(instance).replace('i-', 'r-'), OwnerId: EKS.account, Instances: [instance] };
}

function terminate(found: Ec2Resource[], { store, protectedIds }: Ec2State): object {
  const doomed = found as Ec2Instance[];
  if (doomed.some(({ InstanceId }) => protectedIds.has(InstanceId))) throw refusal('OperationNotPermitted');
  return {
    Instances: doomed.map(({ InstanceId, State }) => ({
      InstanceId,
      PreviousState: State,
      CurrentState: store.terminate(InstanceId),
    })),
  };
}

function deleteUnless(
  isHeld: (resource: Ec2Resource, state: Ec2State) => boolean,
  code: Ec2ErrorCode,
): Ec2Routes['remove']['carryOut'] {
  return (found, state) => {
    if (found.some((resource) => isHeld(resource, state))) throw refusal(code);
    return { Return: found.every((resource) => state.store.resources.delete(idOf(resource))) };
  };
}

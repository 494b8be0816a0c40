export { startDemo, type Demo } from './demo.ts';
export { startSandbox, type Sandbox } from './sandbox.ts';
export type { SandboxOptions } from './cloud.ts';
export { addLeakedNic, addLeakedVm, addMachine, machine, type Machine, type MachineOptions } from './machines.ts';
export { uuidFor } from './names.ts';
export { ago, days, hours, microTimeAgo, minutes, seconds } from './time.ts';

export type { Azure } from './azure/azure.ts';
export * from './azure/builders.ts';
export { azureError, type AzureErrorCode } from './azure/errors.ts';
export * from './azure/load-balancers.ts';
export { subnetId } from './azure/networks.ts';
export { graphRow } from './azure/graph.ts';
export { AKS, azureId, azureProviderId, groupId, type ArmResource } from './azure/resources.ts';

export * from './kubernetes/builders.ts';
export * from './kubernetes/karpenter-builders.ts';
export type { KubeObject } from './kubernetes/objects.ts';
export { kubernetesError } from './kubernetes/status.ts';

export * from './gcp/builders.ts';
export { computeError } from './gcp/errors.ts';
export * from './gcp/gke.ts';
export { gkeIdentity } from './gcp/identity.ts';
export * from './gcp/load-balancers.ts';
export { GKE } from './gcp/resources.ts';

export * from './aws/builders.ts';
export * from './aws/elb/builders.ts';
export * from './aws/elb/stacks.ts';
export { elbError } from './aws/elb/xml.ts';
export * from './aws/machines.ts';
export { ec2Id, EKS, type Ec2Resource } from './aws/resources.ts';
export { ec2Error, type Ec2ErrorCode } from './aws/xml.ts';

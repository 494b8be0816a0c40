import { basename } from 'node:path';
import type { Source } from '../engine/model/source.ts';
import type { CloudScope } from '../engine/model/target.ts';
import { shellWord } from '../common/text.ts';
import type { KubeSource, KubeType } from '../providers/kubernetes/object.ts';

interface CloudExport {
  command(scope: { account: string; group: string }): string;
  /** The key of the list in its output, where that tells an empty list of this source from any other. */
  listKey?: string;
}

const az = (words: string): CloudExport => ({
  command: ({ account, group }) => `az ${words} --subscription ${account} -g ${group} -o json`,
});
const gcloud = (collection: string): CloudExport => ({
  command: ({ account }) => `gcloud compute ${collection} list --project ${account} --format=json`,
});
const aws = (plural: string, listKey: string): CloudExport => ({
  command: ({ group }) => `aws ec2 describe-${plural} --include-managed-resources --region ${group} --output json`,
  listKey,
});

/** By source name. */
const CLOUD_EXPORTS: Readonly<Record<string, CloudExport | undefined>> = {
  'azure-nics': az('network nic list'),
  'azure-vms': az('vm list'),
  'azure-disks': az('disk list'),
  'azure-public-ips': az('network public-ip list'),
  'network-endpoint-groups': gcloud('network-endpoint-groups'),
  'backend-services': gcloud('backend-services'),
  'aws-instances': aws('instances', 'Reservations'),
  'aws-enis': aws('network-interfaces', 'NetworkInterfaces'),
  'aws-volumes': aws('volumes', 'Volumes'),
};

export function kubeTypeOf(source: Source): KubeType | undefined {
  const { type } = source as Partial<KubeSource> | { type: string };
  return typeof type === 'object' ? type : undefined;
}

export function listKeyOf(source: Source): string | undefined {
  return CLOUD_EXPORTS[source.name]?.listKey;
}

/** The command that saves the whole of a source, under the name that says so. */
export function exportCommand(source: Source, scope?: CloudScope): string {
  const file = `${wholeListName(source)}.json`;
  const type = kubeTypeOf(source);
  // For a CRD that is not installed, kubectl's error is the answer.
  if (type) return `${kubectlGet(type)} -o json > ${file}${type.isCustom ? ' 2>&1' : ''}`;
  const words = { account: shellWord(scope?.account || 'ACCOUNT'), group: shellWord(scope?.group || 'GROUP') };
  const command = CLOUD_EXPORTS[source.name]?.command(words);
  return command ? `${command} > ${file}` : 'flotsam snapshot FILE';
}

/** An empty list names no kind, and a list does not say whether it covers every namespace. This name does. */
export function isNamedWhole(path: string, source: Source): boolean {
  return basename(path).toLowerCase().split('.')[0] === wholeListName(source);
}

function wholeListName({ name }: Source): string {
  return `all-${name}`;
}

function kubectlGet({ plural, group, namespace, objectName, labelSelector, fieldSelector }: KubeType): string {
  const field = objectName ? `metadata.name=${objectName}` : fieldSelector;
  return [
    `kubectl get ${group ? `${plural}.${group}` : plural}`,
    namespace ? `-n ${namespace}` : '-A',
    ...(labelSelector ? [`-l ${labelSelector}`] : []),
    ...(field ? [`--field-selector ${field}`] : []),
  ].join(' ');
}

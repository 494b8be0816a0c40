import { basename } from 'node:path';
import { addToFiles } from '../common/export-step.ts';
import { CLUSTER_SIDE } from '../common/ids.ts';
import { nextStep, type NextStep } from '../common/next-step.ts';
import { shellWord } from '../common/text.ts';
import type { Source } from '../engine/model/source.ts';
import type { CloudScope } from '../engine/model/target.ts';
import type { KubeSource, KubeType } from '../providers/kubernetes/object.ts';

/** As in `all-gateways.networking.istio.io.json`, with or without a version. */
const GROUP_IN_NAME = /^[^.]+\.(?:v\d\w*\.)?([a-z0-9.-]+\.(?:aws|com|dev|io|net|org|sh))(?:\.|$)/;

/** Every source of the cluster's side is made by `kubeSource`. */
export function kubeTypeOf(source: Source): KubeType | undefined {
  return source.side === CLUSTER_SIDE ? (source as KubeSource).type : undefined;
}

/** How to save the whole of a source, under the name that says so. */
export function exportStep(source: Source, scope?: CloudScope): NextStep {
  const file = `${wholeListName(source)}.json`;
  const type = kubeTypeOf(source);
  // A refused command still prints an empty list, and for a CRD that is not installed the error is the answer.
  const saved = `> ${file} 2>&1`;
  if (type) return addToFiles(`${kubectlGet(type)} -o json ${saved}`);
  const word = (text?: string): string | undefined => (text ? shellWord(text) : undefined);
  const command = source.exported?.command({ account: word(scope?.account), group: word(scope?.group) });
  return command ? addToFiles(`${command} ${saved}`) : nextStep('Save a snapshot instead.', { type: 'save-snapshot' });
}

/** An empty list names no kind, and a list does not say whether it covers every namespace. This name does. */
export function isNamedWhole(path: string, source: Source): boolean {
  const type = kubeTypeOf(source);
  const group = type?.isCustom ? groupInName(path) : undefined;
  const [stem] = basename(path).toLowerCase().split('.');
  if (!type || group === undefined) return stem === wholeListName(source);
  return group === type.group && (stem === wholeListName(source) || stem === `all-${type.plural}`);
}

export function groupInName(path: string): string | undefined {
  return GROUP_IN_NAME.exec(basename(path).toLowerCase())?.[1];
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

// kubectl says that the server lacks a type without naming its API group, and groups can share a type's name.
import type { Source } from '../engine/model/source.ts';
import type { Dump } from '../files/dumps/dump.ts';
import type { KubeType } from '../providers/kubernetes/object.ts';
import { groupInName, isNamedWhole, kubeTypeOf } from './exports.ts';

/** Whether a file says that the source's CRD is not installed, and can mean no other among `sources`. */
export function isSaidAbsent(
  source: Source,
  sources: readonly Source[],
  files: readonly (Pick<Dump, 'absentTypes'> & { path: string })[],
): boolean {
  const type = kubeTypeOf(source);
  if (!type?.isCustom) return false;
  const ofOtherGroups = sources.flatMap((each) => kubeTypeOf(each) ?? []).filter(({ group }) => group !== type.group);
  return files.some(({ path, absentTypes }) =>
    absentTypes.some(
      (said) =>
        isCalled(type, said) &&
        (isNamedWhole(path, source) ||
          (!namesAnotherGroup(path, type) && !ofOtherGroups.some((other) => isCalled(other, said)))),
    ),
  );
}

/** As kubectl takes it: the plural or the kind, then perhaps a version and the start of the group. */
function isCalled({ plural, kind, group }: KubeType, said: string): boolean {
  const [name = '', ...rest] = said.toLowerCase().split('.');
  return [plural, kind.toLowerCase()].includes(name) && group.startsWith(rest.join('.').replace(/^v\d\w*\.?/, ''));
}

function namesAnotherGroup(path: string, { group }: KubeType): boolean {
  return (groupInName(path) ?? group) !== group;
}

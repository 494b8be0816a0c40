import { idKey } from '../../common/ids.ts';
import type { Diagnosis, LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import type { Aim } from '../../report/next-steps.ts';
import type { Directory, Known } from './directory.ts';

/** What is known of one target. */
export interface TargetView {
  targetId: string;
  label: string;
  aim: Aim;
  directory: Directory;
  diagnosis?: Diagnosis;
}

export interface LocatedObject {
  view: TargetView;
  known: Known;
}

/** The findings on an object, and on the claim whose story it is part of. */
export function findingsOn({ view: { diagnosis }, known }: LocatedObject): LifecycleFinding[] {
  const id = idKey(known.id);
  const story = diagnosis?.timelines.find(({ resourceIds }) => resourceIds.some((each) => idKey(each) === id));
  return (diagnosis?.findings ?? []).filter(
    ({ object, timeline }) => idKey(object.id ?? '') === id || (story !== undefined && timeline === story.claim),
  );
}

/** The NodeClaim, or failing that the Node, whose timeline an object belongs to. */
export function claimOf(located: LocatedObject): string | undefined {
  const { known, view } = located;
  const links = [...view.directory.chainOf(known), known].filter(({ name }) => name !== '');
  const named = (type: string): string | undefined => links.find((link) => link.type === type)?.name;
  return findingsOn(located).find(({ timeline }) => timeline)?.timeline ?? named('NodeClaim') ?? named('Node');
}

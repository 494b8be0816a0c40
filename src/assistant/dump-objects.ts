import { isJson, type Json } from '../common/json.ts';
import type { Path, Placed } from '../files/dumps/section.ts';
import { valueAt } from './locator.ts';

/** Where the objects of each tool have their name. */
export const NAME: Path[] = [
  ['metadata', 'name'],
  ['name'],
  ['InstanceId'],
  ['NetworkInterfaceId'],
  ['VolumeId'],
  ['selfLink'],
];

/** A manifest has no lifecycle yet, so that it has no status is no finding. A generator leaves an empty one. */
export function wasApplied({ value: { metadata, status } }: Placed<Json>): boolean {
  if (metadata === undefined) return true;
  return (
    Boolean(valueAt(metadata, 'uid') ?? valueAt(metadata, 'creationTimestamp')) ||
    (isJson(status) && Object.keys(status).length > 0)
  );
}

/** Such as `Service shop/web`. */
export function titleOf({ kind, metadata }: Json): string {
  const name = [valueAt(metadata, 'namespace'), valueAt(metadata, 'name')].filter((part) => typeof part === 'string');
  return `${String(kind)} ${name.join('/')}`.trimEnd();
}

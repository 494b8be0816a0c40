import type { Json } from '../common/json.ts';
import type { Path, Placed } from '../files/dumps/section.ts';
import { valueAt } from './locator.ts';

/** Where the objects of each tool have their name. */
export const NAME: Path[] = [['metadata', 'name'], ['name'], ['InstanceId'], ['NetworkInterfaceId'], ['VolumeId']];

const SIGNS_OF_APPLYING = [['metadata', 'uid'], ['metadata', 'creationTimestamp'], ['status']];

/** A manifest has no lifecycle yet: that it has no status is no finding. */
export function wasApplied({ value }: Placed<Json>): boolean {
  return !('metadata' in value) || SIGNS_OF_APPLYING.some((path) => valueAt(value, ...path));
}

/** Such as `Service shop/web`. */
export function titleOf({ kind, metadata }: Json): string {
  const name = [valueAt(metadata, 'namespace'), valueAt(metadata, 'name')].filter((part) => typeof part === 'string');
  return `${String(kind)} ${name.join('/')}`.trimEnd();
}

import type { Thing } from '../world/thing.ts';

export const REGION = 'us-east-1';
export const ZONE = 'us-east-1a';

export function tagsOf({ marks }: Thing): object[] {
  return Object.entries(marks).map(([Key, Value]) => ({ Key, Value }));
}

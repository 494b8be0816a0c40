import { newToken } from '../cloud.ts';
import { TokenBucket } from '../http/token-bucket.ts';
import { heldPaths } from './collections.ts';
import { GKE, pathOf, type ComputeResource } from './resources.ts';

export interface Operation {
  name: string;
  path: string;
  target: ComputeResource;
  requestId?: string;
  startedAtMs: number;
  endsAtMs: number;
  isDone: boolean;
  failure?: { code: string; message: string; httpStatus: number };
}

export class ComputeState {
  readonly token = newToken('gcp');
  readonly projects = new Set<string>([GKE.project]);
  /** By path. */
  readonly resources = new Map<string, ComputeResource>();
  readonly operations: Operation[] = [];
  /** How the next delete of a path is to end. */
  readonly endings = new Map<string, string>();
  readonly deniedPermissions = new Set<string>();
  readonly unreachableScopes = new Set<string>();
  /** 1,500 requests a minute. */
  readonly quota = new TokenBucket(1500, 25);
  maxPageSize = 500;
  operationMs = 0;

  /** The path of something that keeps this resource from being deleted. */
  userOf(path: string): string | undefined {
    const user =
      this.resources.get(path)?.users?.[0] ??
      [...this.resources.values()].find((resource) => heldPaths(resource).includes(path));
    return user && pathOf(user);
  }

  /** What it used no longer lists it. */
  remove(path: string): void {
    this.resources.delete(path);
    for (const used of this.resources.values()) {
      if (!used.users?.some((user) => pathOf(user) === path)) continue;
      used.users = used.users.filter((user) => pathOf(user) !== path);
      if (used.users.length > 0) continue;
      delete used.users;
      if (used.status === 'IN_USE') used.status = 'RESERVED';
    }
  }
}

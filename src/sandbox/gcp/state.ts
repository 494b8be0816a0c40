import { newToken } from '../cloud.ts';
import { TokenBucket } from '../http/token-bucket.ts';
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

  /** The path of a backend service that has this NEG as a backend. */
  userOf(path: string): string | undefined {
    const user = [...this.resources.values()].find(({ backends }) =>
      backends?.some(({ group }) => pathOf(group) === path),
    );
    return user && pathOf(user);
  }
}

import type { Reply } from '../http/messages.ts';
import { decodeToken, encodeToken, valueAt } from '../json.ts';
import { inRequestedVersion, type Call } from './call.ts';
import type { KubeObject } from './objects.ts';
import { apiVersionOf } from './resource-types.ts';
import { selectorOf } from './selectors.ts';
import { badRequest, refusal } from './status.ts';

/** Stands in for etcd's compaction: the continue tokens of older lists expire. */
const MAX_SNAPSHOTS = 200;

interface Snapshot {
  id: number;
  revision: number;
  objects: KubeObject[];
}

/** Answers lists. All pages of one list come from one snapshot. */
export class Pager {
  maxPageSize = Infinity;
  readonly #snapshots = new Map<number, Snapshot>();
  #lastId = 0;

  expireTokens(): void {
    this.#snapshots.clear();
  }

  list(call: Call): Reply {
    const { query, headers } = call.request;
    const token = query.get('continue');
    const { snapshot, offset } = token ? this.#resume(call, token) : { snapshot: this.#take(call), offset: 0 };

    const limit = query.get('resourceVersion') === '0' ? 0 : Number(query.get('limit'));
    const end = limit > 0 ? offset + Math.min(limit, this.maxPageSize) : Infinity;
    const page = snapshot.objects.slice(offset, end);
    const remainingItemCount = snapshot.objects.length - end;
    const metadata = {
      resourceVersion: String(snapshot.revision),
      ...(remainingItemCount > 0 && { continue: this.#tokenFor(snapshot, end), remainingItemCount }),
    };

    if (headers.accept?.includes('as=PartialObjectMetadataList')) {
      const apiVersion = 'meta.k8s.io/v1';
      const items = page.map((object) => ({ kind: 'PartialObjectMetadata', apiVersion, metadata: object.metadata }));
      return { status: 200, body: { kind: 'PartialObjectMetadataList', apiVersion, metadata, items } };
    }
    const { type, version } = call;
    const items = page.map((object) =>
      type.custom ? inRequestedVersion(call, object) : { ...object, kind: undefined, apiVersion: undefined },
    );
    const body = { kind: `${type.kind}List`, apiVersion: apiVersionOf(type.group, version), metadata, items };
    return { status: 200, body };
  }

  #take(call: Call): Snapshot {
    const { store, type } = call;
    const objects = store.list(type).filter(selectorOf(call));
    return { id: ++this.#lastId, revision: store.revision, objects };
  }

  #resume(call: Call, token: string): { snapshot: Snapshot; offset: number } {
    const position = decodeToken(token);
    const [id, offset] = [valueAt(position, 'id'), valueAt(position, 'offset')];
    if (typeof id !== 'number' || typeof offset !== 'number') throw badRequest('continue key is not valid');
    const snapshot = this.#snapshots.get(id);
    if (snapshot) return { snapshot, offset };
    throw refusal(410, 'Expired', 'The provided continue parameter is too old to display a consistent list result.', {
      // The real server also offers to carry on in a newer snapshot, which would make the list inconsistent.
      metadata: { continue: this.#tokenFor(this.#take(call), offset) },
    });
  }

  #tokenFor(snapshot: Snapshot, offset: number): string {
    this.#snapshots.set(snapshot.id, snapshot);
    for (const id of [...this.#snapshots.keys()].slice(0, -MAX_SNAPSHOTS)) this.#snapshots.delete(id);
    return encodeToken({ id: snapshot.id, offset });
  }
}

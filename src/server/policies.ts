import type { Connection } from 'vscode-languageserver/node.js';
import { policyFilesWithoutTarget, type TargetRegistry } from '../app/index.ts';
import { serve } from './calls.ts';

/** The requests that find and edit policies. */
export function servePolicies(connection: Connection, registry: TargetRegistry): void {
  serve(connection, 'flotsam/protect', ({ targetId, ids }) => registry.get(targetId).protect(ids));

  serve(connection, 'flotsam/unprotect', ({ targetId, ids }) => registry.get(targetId).unprotect(ids));

  serve(connection, 'flotsam/policyFiles', ({ targetId }) =>
    targetId === undefined
      ? policyFilesWithoutTarget({ face: 'editor', env: registry.env })
      : registry.get(targetId).session.policyFiles(),
  );

  serve(connection, 'flotsam/policyUsers', ({ path }) =>
    registry.all().flatMap(({ id, session }) => (session.usesPolicy(path) ? id : [])),
  );
}

import picomatch from 'picomatch';
import { newToken } from '../cloud.ts';
import { bearerToken, type Request } from '../http/messages.ts';
import type { JsonObject } from '../json.ts';
import { uuidFor } from '../names.ts';
import { refusal } from './errors.ts';
import { isWithin } from './resources.ts';

interface Restriction {
  type: 'role' | 'lock' | 'deny';
  scope: string;
  action: string;
  covers: (action: string) => boolean;
}

/** Tokens, roles, locks and deny assignments. There is one user, who may do all that is not restricted. */
export class Access {
  readonly token = newToken('azure');
  readonly mfaToken = newToken('azure-mfa');
  readonly accepted = new Set([this.token, this.mfaToken]);
  readonly expired = new Set<string>();
  writesNeedMfa = false;
  readonly #restrictions = new Set<Restriction>();

  restrict(type: Restriction['type'], scope: string, action = '*'): () => void {
    // In `bash` mode a star crosses slashes, as it does in a role definition.
    const restriction = { type, scope, action, covers: picomatch(action, { bash: true, nocase: true }) };
    this.#restrictions.add(restriction);
    return () => void this.#restrictions.delete(restriction);
  }

  authenticate(request: Request): void {
    const token = bearerToken(request) ?? '';
    if (this.expired.has(token)) throw refusal('ExpiredAuthenticationToken');
    if (!this.accepted.has(token)) throw refusal('InvalidAuthenticationToken');
  }

  allows(action: string, id: string): boolean {
    return !this.#over('role', id).some(({ covers }) => covers(action));
  }

  authorize(action: string, id: string): void {
    if (!this.allows(action, id)) throw refusal('AuthorizationFailed', { id, action });
  }

  authorizeWrite(request: Request, action: string, id: string): void {
    this.authorize(action, id);
    const [denial] = this.#over('deny', id);
    if (denial) throw refusal('DenyAssignmentAuthorizationFailed', { id, action, holder: denial.scope });
    if (this.writesNeedMfa && bearerToken(request) !== this.mfaToken) throw refusal('RequestDisallowedByAzure', { id });
    const [lock] = this.#over('lock', id);
    if (lock && request.method === 'DELETE') throw refusal('ScopeLocked', { id, holder: lock.scope });
  }

  permissions(scope: string): JsonObject[] {
    const notActions = this.#over('role', scope).map(({ action }) => action);
    return [{ actions: ['*'], notActions, dataActions: [], notDataActions: [] }];
  }

  locks(scope: string): JsonObject[] {
    return this.#touching('lock', scope).map((lock) => ({
      ...extensionResource(lock.scope, 'locks', 'do-not-delete'),
      properties: { level: 'CanNotDelete' },
    }));
  }

  denyAssignments(scope: string): JsonObject[] {
    return this.#touching('deny', scope).map((denial) => ({
      ...extensionResource(denial.scope, 'denyAssignments', uuidFor(denial.scope)),
      properties: {
        denyAssignmentName: 'Node resource group lockdown',
        scope: denial.scope,
        permissions: [{ actions: ['*'], notActions: ['*/read'], dataActions: [], notDataActions: [] }],
        principals: [{ id: '00000000-0000-0000-0000-000000000000', type: 'SystemDefined' }],
        excludePrincipals: [],
        doNotApplyToChildScopes: false,
        isSystemProtected: true,
      },
    }));
  }

  #over(type: Restriction['type'], id: string): Restriction[] {
    return [...this.#restrictions].filter((each) => each.type === type && isWithin(id, each.scope));
  }

  #touching(type: Restriction['type'], scope: string): Restriction[] {
    return [...this.#restrictions].filter(
      (each) => each.type === type && (isWithin(scope, each.scope) || isWithin(each.scope, scope)),
    );
  }
}

function extensionResource(scope: string, plural: string, name: string): JsonObject {
  const type = `Microsoft.Authorization/${plural}`;
  return { id: `${scope}/providers/${type}/${name}`, name, type };
}

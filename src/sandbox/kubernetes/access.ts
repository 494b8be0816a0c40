import { newToken } from '../cloud.ts';
import { bearerToken, type Reply, type Request } from '../http/messages.ts';
import { parseJson, textAt, valueAt } from '../json.ts';
import { refusal } from './status.ts';

const USER = { username: 'demo-user', groups: ['system:authenticated'] };

export type Verb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';

interface Denial {
  resource: string;
  verbs: readonly string[] | undefined;
}

/** Who may do what. There is one user, who may do all that is not forbidden. */
export class Access {
  token = newToken('kubernetes');
  tokenExpired = false;
  readonly #denials = new Set<Denial>();

  forbid(resource: string, verbs?: Verb[]): () => void {
    const denial = { resource, verbs };
    this.#denials.add(denial);
    return () => void this.#denials.delete(denial);
  }

  authenticate(request: Request): void {
    if (this.tokenExpired || bearerToken(request) !== this.token) throw refusal(401, 'Unauthorized', 'Unauthorized');
  }

  authorize(verb: string, resource: string, group: string, namespace?: string): void {
    if (this.#allows(verb, resource)) return;
    const where = namespace === undefined ? 'at the cluster scope' : `in the namespace "${namespace}"`;
    const message = `${group ? `${resource}.${group}` : resource} is forbidden: User "${USER.username}" cannot ${verb} resource "${resource}" in API group "${group}" ${where}`;
    throw refusal(403, 'Forbidden', message, { details: { group: group || undefined, kind: resource } });
  }

  /** Answers a SelfSubjectReview or a SelfSubjectAccessReview. */
  review(kind: string, apiVersion: string, request: Request): Reply {
    const head = { kind, apiVersion, metadata: {} };
    if (kind === 'SelfSubjectReview') return { status: 201, body: { ...head, status: { userInfo: USER } } };
    const spec = valueAt(parseJson(request.body), 'spec');
    const attribute = (name: string): string => textAt(spec, `resourceAttributes.${name}`) ?? '';
    const resource = [attribute('resource'), attribute('subresource')].filter(Boolean).join('/');
    return { status: 201, body: { ...head, spec, status: { allowed: this.#allows(attribute('verb'), resource) } } };
  }

  #allows(verb: string, resource: string): boolean {
    return ![...this.#denials].some(
      (denial) => (denial.resource === resource || denial.resource === '*') && (denial.verbs?.includes(verb) ?? true),
    );
  }
}

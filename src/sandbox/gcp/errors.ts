import type { Reply } from '../http/messages.ts';
import { collectionNamed } from './collections.ts';
import { collectionOf } from './resources.ts';

const ERRORS = {
  invalid: { code: 400, message: 'Invalid value for a field.' },
  resourceInUseByAnotherResource: { code: 400, message: 'The resource is already being used by another resource' },
  resourceNotReady: { code: 400, message: 'The resource is not ready' },
  authError: { code: 401, status: 'UNAUTHENTICATED', message: 'Request had invalid authentication credentials.' },
  forbidden: { code: 403, message: 'Required permission is missing' },
  accessNotConfigured: {
    code: 403,
    domain: 'usageLimits',
    status: 'PERMISSION_DENIED',
    message: 'Compute Engine API has not been used in this project before or it is disabled.',
  },
  // Only its reason tells it from a denial.
  rateLimitExceeded: { code: 403, domain: 'usageLimits', status: 'PERMISSION_DENIED', message: 'Rate Limit Exceeded' },
  notFound: { code: 404, message: 'The resource was not found' },
  alreadyExists: { code: 409, message: 'The resource already exists' },
  backendError: { code: 503, message: 'Internal error. Please try again or contact Google Support.' },
};

export function computeError(reason: keyof typeof ERRORS, text?: string): Reply {
  const known: { code: number; message: string; domain?: string; status?: string } = ERRORS[reason];
  const { code, status, domain = 'global' } = known;
  const message = text ?? known.message;
  return { status: code, body: { error: { code, message, errors: [{ message, domain, reason }], status } } };
}

export const notFoundText = (path: string): string => `The resource '${path}' was not found`;

export function inUseText(path: string, user: string): string {
  const type = collectionNamed(collectionOf(path))?.kind.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return `The ${type ?? ''} resource '${path}' is already being used by '${user}'`;
}

import type { Json } from '../../common/json.ts';
import { parseTime } from '../../common/time.ts';
import { objectAt, textAt, type Entry, type LogFormat } from './format.ts';

const CREATED = 201;
const NOT_FOUND = 404;

interface Request {
  event: Json;
  verb: string;
  code: number;
  succeeded: boolean;
  name: string;
  subresource?: string;
  byKarpenter: boolean;
}

export const auditLog: LogFormat = {
  title: 'Kubernetes audit log',
  hint: 'It should hold the API server’s audit.k8s.io Events, as JSON.',
  read(event) {
    const verb = textAt(event.verb);
    if (verb === undefined || !('stage' in event || 'objectRef' in event || 'auditID' in event)) return undefined;
    const target = objectAt(event.objectRef);
    const code = objectAt(event.responseStatus)?.code;
    // A create with a generated name has it only in the reply.
    const name = textAt(target?.name ?? objectAt(objectAt(event.responseObject)?.metadata)?.name);
    if (!target || typeof code !== 'number' || !name || isDryRun(event)) return {};

    const actor = textAt(objectAt(event.user)?.username);
    const agent = textAt(event.userAgent) ?? '';
    const byKarpenter = agent.startsWith('karpenter') || /(^|:)karpenter[^:]*$/.test(actor ?? '');
    const subresource = textAt(target.subresource);
    const request = { event, verb, code, succeeded: code >= 200 && code < 300, name, subresource, byKarpenter };
    const entry = readRequest(target, request);
    if (!entry) return {};
    return {
      at: parseTime(textAt(event.requestReceivedTimestamp ?? event.stageTimestamp)),
      actor,
      byKarpenter,
      karpenterVersion: /^karpenter\/(\S+)/.exec(agent)?.[1],
      ...entry,
    };
  },
};

function readRequest({ resource, namespace }: Json, request: Request): Entry | undefined {
  if (resource === 'nodeclaims') return readClaimRequest(request);
  if (resource === 'nodes') return readNodeRequest(request);
  return resource === 'leases' && namespace === 'kube-node-lease' ? readLeaseRequest(request) : undefined;
}

function readClaimRequest({
  event,
  verb,
  code,
  succeeded,
  name: claim,
  subresource,
  byKarpenter,
}: Request): Entry | undefined {
  if (verb === 'create') return succeeded ? { step: 'claim-created', claim } : undefined;
  if (verb === 'delete') {
    const held = objectAt(event.responseObject)?.kind === 'NodeClaim' ? event.responseObject : undefined;
    return succeeded ? { step: 'claim-deleted', claim, providerId: providerIdIn(held) } : undefined;
  }
  if (verb !== 'patch' && verb !== 'update') return undefined;
  const providerId = providerIdIn(event.requestObject);
  if (succeeded && subresource === 'status') return { step: 'claim-status-written', claim, providerId };
  if (!byKarpenter) return undefined;
  if (code === NOT_FOUND) return { step: 'claim-write-lost', claim, providerId };
  return succeeded ? { step: 'claim-patched', claim } : undefined;
}

function readNodeRequest({ event, verb, succeeded, name: node, subresource, byKarpenter }: Request): Entry | undefined {
  if (!succeeded || subresource) return undefined;
  if (verb === 'create') return { step: 'node-created', node };
  if (verb === 'patch' || verb === 'update') return byKarpenter ? { step: 'node-patched', node } : undefined;
  if (verb !== 'delete') return undefined;
  const reply = objectAt(event.responseObject);
  const finalizers = objectAt(reply?.metadata)?.finalizers;
  return { step: 'node-deleted', node, wasHeld: reply && Array.isArray(finalizers) && finalizers.length > 0 };
}

function readLeaseRequest({ verb, code, succeeded, name: node }: Request): Entry | undefined {
  // An update creates a Lease that is missing, which is how a kubelet leaks one.
  if (code === CREATED) return { step: 'lease-created', node };
  return verb === 'delete' && succeeded ? { step: 'lease-deleted', node } : undefined;
}

/** Empty if the body has none; nothing if it was not logged, or is a JSON patch. */
function providerIdIn(body: unknown): string | undefined {
  const object = objectAt(body);
  return object && (textAt(objectAt(object.status)?.providerID) ?? '');
}

function isDryRun({ requestURI, requestObject }: Json): boolean {
  return /[?&]dryRun=/.test(textAt(requestURI) ?? '') || objectAt(requestObject)?.dryRun !== undefined;
}

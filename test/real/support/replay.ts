// Plays Karpenter and a kubelet against a real API server, request by request. It writes no log.
import assert from 'node:assert/strict';
import { lease, microTimeAgo, node, nodeClaim, type KubeObject } from '../../../src/sandbox/index.ts';
import { merge } from '../../../src/sandbox/json.ts';
import type { NodeClaimOptions } from '../../../src/sandbox/kubernetes/karpenter-builders.ts';
import type { RealKubernetes } from './kubernetes.ts';
import { waitUntil } from './tools.ts';

const KARPENTER = 'system:serviceaccount:kube-system:karpenter';
const KUBELET = 'system:node:replayed';
const NEW = { metadata: { uid: null, creationTimestamp: null } };

export const FINALIZER = 'karpenter.sh/termination';
/** The server must know them. */
export const REPLAY_USERS = [KARPENTER, KUBELET].map((name) => ({ name, groups: ['system:masters'] }));

export type ClusterSteps = ReturnType<typeof clusterSteps>;

/** The steps of one machine's life. Each asserts the answer that the real party would get. */
export function clusterSteps(
  kubernetes: RealKubernetes,
  claimName: string,
  { nodeName = `aks-${claimName}`, nodeClass }: Pick<NodeClaimOptions, 'nodeName' | 'nodeClass'> = {},
) {
  const named = { claim: nodeClaim(claimName, { nodeClass, ageMs: 0 }), node: node(nodeName), lease: lease(nodeName) };
  const send = async (user: string, method: string, object: KubeObject, body: unknown, status: number, suffix = '') => {
    const path = kubernetes.pathOf(object) + suffix;
    const answer = await kubernetes.request(method, method === 'POST' ? path.replace(/\/[^/]+$/, '') : path, body, {
      token: kubernetes.tokenOf(user),
    });
    assert.equal(answer.status, status, `${method} ${path}: ${answer.text}`);
    return answer.body;
  };
  const read = (object: KubeObject) => kubernetes.request('GET', kubernetes.pathOf(object));
  const statusAt = (stage: 'launched' | 'ready', providerID: unknown) => ({
    status: nodeClaim(claimName, { providerID: String(providerID), nodeName, stage, ageMs: 0 }).status,
  });
  let heartbeat: KubeObject;

  return {
    async createClaim() {
      const metadata = { ...NEW.metadata, finalizers: null };
      await send(KARPENTER, 'POST', named.claim, merge(named.claim, { metadata }), 201);
      await send(KARPENTER, 'PATCH', named.claim, { metadata: { finalizers: [FINALIZER] } }, 200);
    },
    async recordLaunch(providerID: string, status = 200) {
      await send(KARPENTER, 'PATCH', named.claim, statusAt('launched', providerID), status, '/status');
    },
    /** A kubelet can make its Lease before its Node, and then has no owner to give it. */
    async startLease() {
      await send(KUBELET, 'POST', named.lease, merge(lease(nodeName, { renewedAgoMs: 0 }), NEW), 201);
    },
    async join(providerID: string) {
      const owner = await send(KUBELET, 'POST', named.node, merge(node(nodeName, { providerID, ageMs: 0 }), NEW), 201);
      const owned = merge(lease(nodeName, { owner }), NEW);
      heartbeat =
        (await read(named.lease)).status === 200
          ? await send(KUBELET, 'PATCH', owned, owned, 200)
          : await send(KUBELET, 'POST', owned, owned, 201);
    },
    async register() {
      const { apiVersion, kind, metadata, status } = (await read(named.claim)).body;
      const ownerReferences = [{ apiVersion, kind, name: claimName, uid: metadata.uid }];
      const labels = { ...metadata.labels, 'karpenter.sh/registered': 'true' };
      await send(
        KARPENTER,
        'PATCH',
        named.node,
        { metadata: { finalizers: [FINALIZER], ownerReferences, labels } },
        200,
      );
      await send(KARPENTER, 'PATCH', named.claim, statusAt('ready', status?.providerID), 200, '/status');
    },
    async deleteClaim() {
      const { body } = await kubernetes.request('DELETE', kubernetes.pathOf(named.claim));
      assert.ok(body.metadata.deletionTimestamp);
    },
    async deleteNode(user = KARPENTER) {
      await send(user, 'DELETE', named.node, undefined, 200);
    },
    async releaseNode() {
      await send(KARPENTER, 'PATCH', named.node, { metadata: { finalizers: null } }, 200);
    },
    leaseCollected: () => waitUntil('the Lease is collected', async () => (await read(named.lease)).status === 404),
    /** A kubelet before 1.29: when its update fails it starts over, and ignores that its Node cannot be read. */
    async renewLease() {
      if ((await read(named.lease)).status === 200) {
        heartbeat = await send(
          KUBELET,
          'PUT',
          heartbeat,
          merge(heartbeat, { spec: { renewTime: microTimeAgo(0) } }),
          200,
        );
        return;
      }
      await send(KUBELET, 'PUT', heartbeat, heartbeat, 409);
      await send(KUBELET, 'GET', named.lease, undefined, 404);
      await send(KUBELET, 'GET', named.node, undefined, 404);
      heartbeat = await send(KUBELET, 'PUT', named.lease, merge(lease(nodeName, { renewedAgoMs: 0 }), NEW), 201);
    },
    /** Locked to the version that it read. Returns the providerID that this version had. */
    async finalize() {
      const { metadata, status } = (await read(named.claim)).body;
      const { resourceVersion } = metadata;
      await send(KARPENTER, 'PATCH', named.claim, { metadata: { finalizers: null, resourceVersion } }, 200);
      assert.equal((await read(named.claim)).status, 404);
      return status?.providerID;
    },
  };
}

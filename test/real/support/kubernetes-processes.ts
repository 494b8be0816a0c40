import { generateKeyPairSync } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loopbackCertificate } from '../../../src/sandbox/http/certificate.ts';
import { bareClient } from '../../sandbox/kubernetes-client.ts';
import { freePort, startDaemon, tool, type Daemon } from './tools.ts';

export interface User {
  name: string;
  /** `system:masters` may do everything. Without a group, a user may do only what `grant` allows. */
  groups?: string[];
}

export const ADMIN: User = { name: 'admin', groups: ['system:masters'] };

export const tokenOf = (user: string): string => `test-token-${Buffer.from(user).toString('hex')}`;

/** Bodies are kept for the objects of a machine's life, and the server's own chatter is left out. */
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', users: ['system:apiserver'] },
    {
      level: 'RequestResponse',
      resources: [
        { group: '', resources: ['nodes', 'nodes/status'] },
        { group: 'coordination.k8s.io' },
        { group: 'karpenter.sh' },
      ],
    },
    { level: 'Metadata' },
  ],
};

export interface ApiServer {
  url: string;
  ca: string;
  /** Can be called again after `stop`: the address, certificate and data stay. */
  start(): Promise<Daemon>;
}

export async function prepareApiServer(
  directory: string,
  { etcdUrl, users, auditLogPath }: { etcdUrl: string; users: User[]; auditLogPath: string | undefined },
): Promise<ApiServer> {
  const file = async (name: string, content: string): Promise<string> => {
    await writeFile(join(directory, name), content);
    return join(directory, name);
  };
  const { key, cert } = await loopbackCertificate();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = await file('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const tokens = [ADMIN, ...users].map(({ name, groups }) =>
    [tokenOf(name), name, name, ...(groups ? [`"${groups.join(',')}"`] : [])].join(','),
  );
  const port = await freePort();
  const args = [
    `--etcd-servers=${etcdUrl}`,
    `--cert-dir=${directory}`,
    `--tls-cert-file=${await file('server.crt', cert)}`,
    `--tls-private-key-file=${await file('server.key', key)}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    `--token-auth-file=${await file('tokens.csv', tokens.join('\n'))}`,
    '--authorization-mode=RBAC',
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    `--service-account-issuer=https://127.0.0.1:${port}`,
    '--service-cluster-ip-range=10.0.0.0/16',
    '--disable-admission-plugins=ServiceAccount',
  ];
  if (auditLogPath) {
    const policy = await file('audit-policy.json', JSON.stringify(AUDIT_POLICY));
    args.push(`--audit-policy-file=${policy}`, `--audit-log-path=${auditLogPath}`);
  }

  const url = `https://127.0.0.1:${port}`;
  const send = bareClient({ url, ca: cert, token: tokenOf(ADMIN.name) });
  const namespaces = ['default', 'kube-system', 'kube-node-lease'].map((name) => `/api/v1/namespaces/${name}`);
  const ready = async (): Promise<boolean> => {
    for (const path of ['/readyz', ...namespaces]) if ((await send('GET', path)).status !== 200) return false;
    return true;
  };
  return { url, ca: cert, start: async () => startDaemon(await tool('kube-apiserver'), args, ready) };
}

export async function startControllerManager(
  kubeconfigPath: string,
  controllers: string[],
  ready: () => Promise<boolean>,
): Promise<Daemon> {
  const args = [
    `--kubeconfig=${kubeconfigPath}`,
    `--controllers=${controllers.join(',')}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=200',
    '--kube-api-burst=400',
  ];
  return startDaemon(await tool('kube-controller-manager'), args, ready);
}

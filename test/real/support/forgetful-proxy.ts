import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { kubeconfigText } from '../../../src/sandbox/kubernetes/kubeconfig.ts';
import { ADMIN } from './kubernetes-processes.ts';
import type { RealKubernetes } from './kubernetes.ts';

/** Passes TCP to the API server as a cloud's load balancer does, which can forget a connection and tell neither end. */
export async function startForgetfulProxy(kubernetes: RealKubernetes) {
  const { hostname, port } = new URL(kubernetes.url);
  const sockets = new Set<Socket>();
  const server = createServer((client) => {
    const upstream = connect(Number(port), hostname);
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    }
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, hostname), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  const url = `https://${hostname}:${(server.address() as AddressInfo).port}`;
  const kubeconfig = join(kubernetes.directory, 'kubeconfig-proxied');
  const token = kubernetes.tokenOf(ADMIN.name);
  await writeFile(kubeconfig, kubeconfigText([{ context: 'proxied', url, ca: kubernetes.ca, token }]));
  return {
    kubeconfig,
    /** The open connections carry nothing more, and stay open. New ones work. */
    forget(): void {
      for (const socket of sockets) socket.unpipe().resume();
    },
  };
}

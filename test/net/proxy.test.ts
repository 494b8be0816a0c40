import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../src/net/clock.ts';
import { proxyFor } from '../../src/net/proxy.ts';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { GcpConnection } from '../../src/providers/gcp/client/connection.ts';
import { node } from '../../src/sandbox/index.ts';
import { connectTo, startAzure } from '../azure/gateway.ts';
import { emptySandbox, openSession } from '../support/session.ts';

const HTTPS_PROXY = 'http://proxy:3128';
const AKS_HOST = 'a.hcp.eastus.azmk8s.io';

test.each([
  [AKS_HOST, '.azmk8s.io', true],
  [AKS_HOST, 'localhost, azmk8s.io', true],
  [AKS_HOST, '*.AzmK8s.io:443', true],
  [AKS_HOST, '*', true],
  [AKS_HOST, 'k8s.io', false],
  [AKS_HOST, 'azmk8s.io:8443', false],
  [AKS_HOST, '10.0.0.0/8', false],
  [AKS_HOST, ',.', false],
  ['10.1.2.3:6443', '10.0.0.0/8', true],
  ['10.1.2.3:6443', '10.1.2.3:6443', true],
  ['10.1.2.3', '10.2.0.0/16,2.3,10.0.0.0/99,fd00::/8', false],
  ['[fd00::1]', 'fd00::/8', true],
  ['[fd00::1]', 'fd00::1', true],
  ['127.0.0.1:8443', '', true],
])('whether %s goes direct with NO_PROXY=%s', (host, NO_PROXY, isDirect) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY, NO_PROXY })).toBe(isDirect ? undefined : HTTPS_PROXY);
});

test('a proxy may be written without a scheme, and a bad one is refused without its password', () => {
  const url = new URL(`https://${AKS_HOST}`);
  expect(proxyFor(url, { https_proxy: 'proxy:3128' })).toBe(HTTPS_PROXY);
  expect(proxyFor(url, { HTTP_PROXY: HTTPS_PROXY })).toBeUndefined();
  expect(() => proxyFor(url, { HTTPS_PROXY: 'http://me:secret@' })).toThrow(/^HTTPS_PROXY is not the URL of a proxy.$/);
});

/** Not a loopback address by its looks, yet a request that misses the proxy stays on this machine. */
const REMOTE = '0.0.0.0';

/** Tunnels to the same port on 127.0.0.1. */
async function startProxy() {
  const tunnels: string[] = [];
  const server = createServer().on('connect', ({ url = '' }, socket) => {
    tunnels.push(url);
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(upstream).pipe(socket);
    });
    upstream.on('error', () => socket.destroy());
    socket.on('error', () => upstream.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { tunnels, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test('a cluster is scanned through HTTPS_PROXY, unless NO_PROXY covers it', async () => {
  const [sandbox, proxy] = await Promise.all([emptySandbox({ tls: true }), startProxy()]);
  sandbox.cluster.put(node('a'));
  const kubeconfig = readFileSync(sandbox.kubeconfigPath, 'utf8')
    .replace('127.0.0.1', REMOTE)
    .replace(/certificate-authority-data("?): .*?(,?)$/m, 'insecure-skip-tls-verify$1: true$2');
  writeFileSync(sandbox.kubeconfigPath, kubeconfig);
  const env = { ...sandbox.env, HTTPS_PROXY: proxy.url };

  const session = await openSession(env, { kinds: ['node-lease'] });
  expect((await session.scan()).report.sources).toContainEqual(expect.objectContaining({ name: 'nodes', count: 1 }));
  expect(proxy.tunnels.splice(0)).toContain(new URL(session.target.cluster!.server).host);

  await openSession({ ...env, NO_PROXY: '0.0.0.0/8' }, { kinds: ['node-lease'] }).catch(() => undefined);
  expect(proxy.tunnels).toEqual([]);
});

test('Azure is asked through HTTPS_PROXY, unless NO_PROXY covers it', async () => {
  const [cloud, proxy] = await Promise.all([startAzure(), startProxy()]);
  const host = `${REMOTE}:${new URL(cloud.url).port}`;
  const list = async (NO_PROXY: string) => {
    const env = { FLOTSAM_AZURE_ENDPOINT: `https://${host}`, HTTPS_PROXY: proxy.url, NO_PROXY };
    await (await connectTo(cloud, { env })).gateway.list(nics, {});
    return [...new Set(proxy.tunnels.splice(0))];
  };
  expect(await list('')).toEqual([host]);
  expect(await list('*')).toEqual([]);
});

test('Compute Engine is asked through HTTPS_PROXY, unless NO_PROXY covers it', async () => {
  const [sandbox, proxy] = await Promise.all([emptySandbox({ tls: true }), startProxy()]);
  const host = `${REMOTE}:${new URL(sandbox.env.FLOTSAM_GCP_ENDPOINT!).port}`;
  const credential = { signIn: async () => ({ token: 'token' }), fix: '' };
  const ask = async (NO_PROXY: string) => {
    const env = { FLOTSAM_GCP_ENDPOINT: `https://${host}`, HTTPS_PROXY: proxy.url, NO_PROXY };
    await new GcpConnection(credential, env, systemClock).send({ path: 'projects/any' });
    return proxy.tunnels.splice(0);
  };
  expect(await ask('')).toEqual([host]);
  expect(await ask('*')).toEqual([]);
});

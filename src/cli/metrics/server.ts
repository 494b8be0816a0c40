import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { WatchUpdate } from '../../app/index.ts';
import { codeOf, messageOf, UserError } from '../../common/errors.ts';
import { WatchGauges } from './gauges.ts';

const ADDRESS = /^(?:\[(?<ipv6>.+)\]|(?<name>[\w.-]*)):(?<port>\d+)$/;
const MAX_PORT = 65_535;
const EXAMPLES = 'Try 127.0.0.1:9464, or :9464 for every interface.';

export interface Address {
  /** As it was typed. */
  text: string;
  /** Left out for every interface. */
  host?: string;
  port: number;
}

export interface MetricsServer {
  url: string;
  update(update: WatchUpdate): void;
  close(): Promise<void>;
}

/** Serves `/metrics`, and `/healthz` for probes. `cluster` is the label of that name. */
export async function serveMetrics(address: Address, cluster: string): Promise<MetricsServer> {
  const gauges = new WatchGauges(cluster);
  const server = createServer((request, response) => {
    answer(gauges, request, response).catch((error: unknown) => response.writeHead(500).end(messageOf(error)));
  });
  await once(server.listen(address.port, address.host), 'listening').catch((error: unknown) => {
    throw cannotListen(address.text, error);
  });

  const { address: host, port } = server.address() as AddressInfo;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}/metrics`,
    update: (update) => gauges.update(update),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function answer(gauges: WatchGauges, { method, url = '' }: IncomingMessage, to: ServerResponse): Promise<void> {
  const [path] = url.split('?');
  if (method !== 'GET' && method !== 'HEAD') to.writeHead(405, { allow: 'GET, HEAD' }).end();
  // It says only that the process answers. A restart would mend no outage, and would miss what happens meanwhile.
  else if (path === '/healthz') to.end('ok\n');
  else if (path === '/metrics') to.setHeader('content-type', gauges.contentType).end(await gauges.text());
  else to.writeHead(404).end('The metrics are at /metrics.\n');
}

export function parseAddress(address: string): Address {
  const { ipv6, name, port } = ADDRESS.exec(address)?.groups ?? {};
  if (port === undefined || Number(port) > MAX_PORT || (ipv6 !== undefined && !isIPv6(ipv6)))
    throw new UserError('input', `--metrics takes HOST:PORT, not "${address}".`, EXAMPLES);
  return { text: address, host: ipv6 ?? (name || undefined), port: Number(port) };
}

function cannotListen(address: string, error: unknown): UserError {
  const known: Record<string, [cause: string, fix: string]> = {
    EADDRINUSE: ['the port is in use', 'Choose another port, or stop what listens there.'],
    EACCES: ['permission denied', 'Choose a port above 1023.'],
    EADDRNOTAVAIL: ['that is no address of this machine', EXAMPLES],
  };
  const [cause, fix] = known[codeOf(error) ?? ''] ?? [messageOf(error), EXAMPLES];
  return new UserError('input', `Cannot serve metrics at ${address}: ${cause}.`, fix);
}

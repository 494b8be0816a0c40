import type { Agent } from 'node:http';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';

/** Tunnels through a proxy that `proxyFor` gave. */
export function agentThrough(proxy: string): Agent {
  const options = { keepAlive: true };
  return proxy.startsWith('socks') ? new SocksProxyAgent(proxy, options) : new HttpsProxyAgent(proxy, options);
}

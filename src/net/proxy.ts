import { BlockList, isIP } from 'node:net';
import type { Environment } from '../common/environment.ts';
import { UserError } from '../common/errors.ts';
import { isLoopback } from './http.ts';

const PROXY_SCHEME = /^(https?|socks(4a?|5h?)?):$/;

/**
 * The proxy that a request to this URL goes through. The variables are read as kubectl reads
 * them, because each SDK has rules of its own, and none knows address ranges.
 */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const variable = url.protocol === 'http:' ? 'HTTP_PROXY' : 'HTTPS_PROXY';
  const value = read(variable, env);
  const exceptions = read('NO_PROXY', env)
    .toLowerCase()
    .split(/[\s,]+/);
  if (!value || isLoopback(url) || exceptions.some((entry) => covers(entry, url))) return undefined;
  const proxy = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(proxy) && PROXY_SCHEME.test(new URL(proxy).protocol)) return proxy;
  // The value may hold a password, so the message leaves it out.
  throw new UserError('input', `${variable} is not the URL of a proxy.`, 'Write it like http://host:3128.');
}

function read(variable: string, env: Environment): string {
  return (env[variable] || env[variable.toLowerCase()] || '').trim();
}

/** An entry is `*`, an address, a range, or a domain with its subdomains. An address or a domain may have a port. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  if (entry === '*' || entry === address) return true;
  if (entry.includes('/')) return isInRange(address, entry);
  const domain = entry.replace(/^\*?\./, '');
  const names = [hostname, `${hostname}:${port || (protocol === 'http:' ? '80' : '443')}`];
  return domain !== '' && names.some((name) => name === domain || (!isIP(address) && name.endsWith(`.${domain}`)));
}

function isInRange(address: string, range: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (version === 0 || version !== isIP(address) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const ranges = new BlockList();
  ranges.addSubnet(network, Number(bits), family);
  return ranges.check(address, family);
}

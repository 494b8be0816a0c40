const IPV6_GROUPS = 8;
/** Of a /96. */
const BLOCK_GROUPS = 6;

/** One IPv6 address has many spellings, and a URL picks the canonical one. Any other text is returned as it is. */
export function canonicalIp(text: string): string {
  return ipv6Of(text) ?? text;
}

/** The same for all addresses of one /96, which is what Google Cloud gives a forwarding rule or reserves. */
export function ipBlockKey(text: string): string {
  const address = ipv6Of(text.replace(/\/\d+$/, ''));
  if (address === undefined) return text;
  const [before = [], after = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const zeros = Array<string>(IPV6_GROUPS - before.length - after.length).fill('0');
  return [...before, ...zeros, ...after].slice(0, BLOCK_GROUPS).join(':');
}

function ipv6Of(text: string): string | undefined {
  const url = `http://[${text.trim()}]`;
  return text.includes(':') && URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : undefined;
}

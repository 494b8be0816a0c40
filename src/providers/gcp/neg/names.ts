import { createHash } from 'node:crypto';

/** The port under which the controller files the NEGs of a layer 4 load balancer. */
export const L4_PORT = '0';

/** How many characters a name has left for the namespace, the Service and the port. */
const L7_ROOM = 38;
const L4_ROOM = 39;
/** A subnet's hash and its dash. */
const SUBNET_ROOM = 7;

const GENERATED = /^(k8s[12]-[^-]+)-.*-([0-9a-z]{8})$/;

/** What a NEG is made for. */
export interface ServicePort {
  namespace: string;
  service: string;
  port: string;
}

/** The part of the `ingress-uid` ConfigMap's uid that names carry. Nothing if it is empty, as it would match anyone's. */
export function shortUid(uid: string | undefined): string | undefined {
  return uid?.split('--').at(-1)?.slice(0, 8) || undefined;
}

export function l7Name(uid8: string, { namespace, service, port }: ServicePort, subnet?: string): string {
  const fields = [namespace, service, port];
  return ['k8s1', uid8, ...middle(L7_ROOM, fields, subnet), hex([uid8, ...fields].join(';'), 8)].join('-');
}

export function l4Name(clusterUid: string, { namespace, service }: Omit<ServicePort, 'port'>, subnet?: string): string {
  const cluster = base36(clusterUid);
  const fields = [namespace, service];
  return ['k8s2', cluster, ...middle(L4_ROOM, fields, subnet), base36([cluster, ...fields].join(';'))].join('-');
}

/** What a generated name has in common with its variants in other subnets. A custom name is its own family. */
export function familyOf(name: string): string {
  return name.replace(GENERATED, '$1;$2');
}

/** The families that a NEG may belong to: in an extra subnet, a custom name gains that subnet's hash. */
export function familiesOf(name: string, subnet: string | undefined): string[] {
  const suffix = `-${hex(subnet ?? '', 6)}`;
  return (name.endsWith(suffix) ? [name, name.slice(0, -suffix.length)] : [name]).map(familyOf);
}

/**
 * The Service port that a name was computed from. A name can be trimmed to read as another port, so
 * every reading is only a guess until computing the name from it gives the same hash.
 */
export function verifiedOrigin(
  uid8: string,
  name: string,
  subnet: string | undefined,
  guesses: readonly ServicePort[],
): ServicePort | undefined {
  const words = name.split('-').slice(2, -1);
  const readings = [words, words.slice(0, -1)].flatMap((fields) =>
    fields.map((_, split) => ({
      namespace: fields.slice(0, split).join('-'),
      service: fields.slice(split, -1).join('-'),
      port: fields.at(-1) ?? '',
    })),
  );
  return [...guesses, ...readings].find(
    (guess) => l7Name(uid8, guess) === name || l7Name(uid8, guess, subnet) === name,
  );
}

function middle(room: number, fields: string[], subnet: string | undefined): string[] {
  return subnet === undefined ? trim(room, fields) : [...trim(room - SUBNET_ROOM, fields), hex(subnet, 6)];
}

/** Shortens each field in proportion to its length, then hands what is left over out from the first on. */
export function trim(room: number, fields: string[]): string[] {
  const total = fields.join('').length;
  if (total <= room) return fields;
  const lengths = fields.map(({ length }) => length - Math.floor((length * (total - room)) / total) - 1);
  const spare = room - lengths.reduce((sum, length) => sum + length);
  return fields.map((field, index) => field.slice(0, (lengths[index] ?? 0) + Number(index < spare)));
}

export function hex(text: string, digits: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits);
}

export function base36(text: string, digits = 8): string {
  const bytes = createHash('sha256').update(text).digest().subarray(0, digits);
  return [...bytes].map((byte) => (byte % 36).toString(36)).join('');
}

import { createHash } from 'node:crypto';

/** What Kubernetes draws generated names from: no vowels and no look-alike digits. */
const NAME_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;

const digest = (key: string): Buffer => createHash('sha256').update(key).digest();

/** The same key always gives the same version 4 UUID. */
export function uuidFor(key: string): string {
  const hex = digest(key).toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** The five characters that Kubernetes appends to a `generateName`. */
export function suffixFor(key: string): string {
  const bytes = [...digest(key).subarray(0, SUFFIX_LENGTH)];
  return bytes.map((byte) => NAME_ALPHABET.charAt(byte % NAME_ALPHABET.length)).join('');
}

/** Returns a source of distinct `<prefix>-<5 characters>` names that depend only on the seed and the call order. */
export function nameGenerator(seed: string): (prefix: string) => string {
  const taken = new Set<string>();
  let draws = 0;
  return (prefix) => {
    let name;
    do name = `${prefix}-${suffixFor(`${seed}/${draws++}`)}`;
    while (taken.has(name));
    taken.add(name);
    return name;
  };
}

/** Remembers the unique ids of deleted objects, so that a reused name never gets its old id back. */
export class RetiredIds {
  readonly #retired = new Set<string>();

  retire(id: string): void {
    this.#retired.add(id);
  }

  fresh(wanted: string): string {
    return this.#retired.has(wanted) ? this.fresh(uuidFor(wanted)) : wanted;
  }
}

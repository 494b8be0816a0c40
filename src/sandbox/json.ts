export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value at a dotted path, or undefined. */
export function valueAt(value: unknown, path: string): unknown {
  return path.split('.').reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

export function textAt(value: unknown, path: string): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : undefined;
}

export function listAt(value: unknown, path: string): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

/** RFC 7386 merge patch: objects merge, arrays are replaced, null or undefined removes a key. Changes neither input. */
export function merge<T extends object>(base: T, patch: JsonObject = {}): T {
  const merged = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    const current = merged.get(key);
    if (value === null || value === undefined) merged.delete(key);
    else merged.set(key, isObject(value) ? merge(isObject(current) ? current : {}, value) : value);
  }
  return Object.fromEntries(merged) as T;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Opaque paging tokens. */
export const encodeToken = (value: JsonObject): string => Buffer.from(JSON.stringify(value)).toString('base64url');
export const decodeToken = (token: string): unknown => parseJson(Buffer.from(token, 'base64url').toString());

import type * as z from 'zod';

export type Json = Readonly<Record<string, unknown>>;

export function isJson(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Nothing if it is not JSON. The parser's own error would quote the text, which may be a secret. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Nothing if the text is not JSON of that shape. */
export function parseJsonText<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  return schema.safeParse(parseJson(text ?? '')).data;
}

import type * as z from 'zod';

/** JSON that a controller keeps inside a string. Nothing if the text is anything else. */
export function parseJsonText<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

import type * as z from 'zod';
import { parseJson } from '../engine/json.ts';

/** JSON that a controller keeps inside a string. Nothing if the text is anything else. */
export function parseJsonText<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  return schema.safeParse(parseJson(text ?? '')).data;
}

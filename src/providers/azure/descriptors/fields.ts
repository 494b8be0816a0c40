// The wire fields that Resource Manager's types share.
import * as z from 'zod';
import { isJson } from '../../../common/json.ts';
import { textMap } from '../../kubernetes/object.ts';

export const text = z.string().nullish();

export const reference = z.object({ id: text }).nullish();

export const references = z.object({ id: text }).array().nullish();

export const envelope = z.object({
  id: z.string(),
  name: z.string().min(1),
  location: text,
  tags: textMap,
  managedBy: text,
  /** Not part of the resource: the client adds these from Resource Manager's list of the group. */
  createdTime: text,
  changedTime: text,
});

/** The Azure CLI prints a resource's `properties` at its top level. */
export function nested(raw: unknown): unknown {
  return isJson(raw) && !isJson(raw.properties) ? { ...raw, properties: raw } : raw;
}

/** Accepts the spellings that other versions of the Azure CLI print. */
export function respelled<T extends z.ZodType>(aliases: Record<string, string>, schema: T): z.ZodType<z.output<T>> {
  const pairs = Object.entries(aliases);
  return z.preprocess((raw) => {
    if (!isJson(raw)) return raw;
    return pairs.reduce((object, [alias, key]) => (object[alias] ? { ...object, [key]: object[alias] } : object), raw);
  }, schema);
}

export type ArmResource = z.output<typeof envelope>;

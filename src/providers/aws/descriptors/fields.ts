// The wire fields that EC2's types share.
import * as z from 'zod';
import { listOf, optional, optionalText } from '../../kubernetes/object.ts';
import type { Tags } from './descriptor.ts';

export const tagList = listOf(z.object({ Key: z.string(), Value: optionalText }));
export const flag = optional(z.boolean());
/** The SDK gives a Date, and a file gives text. */
export const time = optional(z.union([z.string(), z.date().transform((date) => date.toISOString())]));
export const operator = optional(z.object({ Managed: flag, Principal: optionalText, HiddenByDefault: flag }));
export const attachment = optional(z.object({ InstanceId: optionalText, DeleteOnTermination: flag }));

export function tagsFrom(list: z.output<typeof tagList>): Tags {
  return Object.fromEntries(list.map(({ Key, Value = '' }) => [Key, Value]));
}

export function managerFrom(given: z.output<typeof operator>): string | undefined {
  return given?.Managed ? (given.Principal ?? 'An AWS service') : undefined;
}

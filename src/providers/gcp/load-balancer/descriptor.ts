import * as z from 'zod';
import { isJson, type Json } from '../../../common/json.ts';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optional, optionalText } from '../../kubernetes/object.ts';
import { computeDescriptor, type ComputeDescriptor, type ComputeResource } from '../descriptor.ts';

const LOST_LOAD_BALANCER: LeakExplanation = {
  code: 'load-balancer-not-collected',
  confidence: 'possible',
  origin: 'left by a removed Service or Ingress',
  explanation:
    'GKE deletes a load balancer only while a finalizer holds its Service or Ingress. It never returns to one whose finalizer was stripped, whose Ingress changed class, or whose cluster was deleted first.',
  remedy: 'Delete Services and Ingresses before their cluster, wait for their finalizers, and never strip those.',
};

const common = {
  creationTimestamp: optionalText,
  description: optionalText,
  labels: optional(z.record(z.string(), z.string())),
  /** What it refers to, gathered from whichever fields its type has for that. */
  links: listOf(z.string()),
};

export type LinkedResource = ComputeResource & z.output<z.ZodObject<typeof common>>;

interface Definition extends Pick<ComputeDescriptor, 'name' | 'plural' | 'collections'> {
  /** The fields, at any depth, that hold links. */
  linkFields?: readonly string[];
  /** Fields to add to the wire's before it is parsed. */
  derive?: (raw: Json) => Json;
}

/** A part of a load balancer, or something that can hold one. All are of one stage, so they are read side by side. */
export function linkedDescriptor<Shape extends z.ZodRawShape>(
  { linkFields = [], derive, ...definition }: Definition,
  shape: Shape,
): ComputeDescriptor<LinkedResource & z.output<z.ZodObject<Shape>>> {
  const descriptor = computeDescriptor(
    { ...definition, stage: READ_STAGE.cloudOwner, explainLeak: () => LOST_LOAD_BALANCER },
    { ...common, ...shape },
  ) as ComputeDescriptor<LinkedResource & z.output<z.ZodObject<Shape>>>;
  // A snapshot has the links already gathered.
  const fields = new Set([...linkFields, 'links']);
  return {
    ...descriptor,
    parse: (raw) =>
      descriptor.parse(isJson(raw) ? { ...raw, ...derive?.(raw), links: [...new Set(linksIn(raw, '', fields))] } : raw),
  };
}

function linksIn(value: unknown, field: string, fields: ReadonlySet<string>): string[] {
  if (typeof value === 'string') return fields.has(field) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((each) => linksIn(each, field, fields));
  if (!isJson(value) || field === 'labels') return [];
  return Object.entries(value).flatMap(([key, each]) => linksIn(each, key, fields));
}

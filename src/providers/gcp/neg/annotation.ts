import { parseTree, type Node } from 'jsonc-parser';
import { messageOf } from '../../../common/errors.ts';

export const NEG_ANNOTATION = 'cloud.google.com/neg';

const MAX_INT32 = 2 ** 31 - 1;
/** Far above any real annotation, and low enough that a deeply nested one cannot exhaust the stack. */
const MAX_BRACKETS = 2000;

export interface ExposedPort {
  port: number;
  /** Left out when the controller is to generate one. */
  name?: string;
}

/** Why the NEG controller would refuse to process a Service. */
export interface AnnotationProblem {
  cause: 'not-json' | 'wrong-type' | 'missing-port' | 'name-with-ingress';
  /** A whole sentence. */
  message: string;
  /** The keys that lead to the fault, as they are written. Empty when the whole value is at fault. */
  path: string[];
  /** Where the last of those keys stands in the annotation's text, quotes included. */
  offset: number;
  length: number;
}

export type NegAnnotation =
  | { valid: true; ingress: boolean; exposedPorts: ExposedPort[] }
  | { valid: false; problems: [AnnotationProblem, ...AnnotationProblem[]] };

interface Field {
  key: string;
  path: string[];
  place: Node;
  value: Node;
}

/**
 * Reads a Service's NEG annotation as the controller's Go decoder does: keys match in any case,
 * unknown keys are ignored, null is unset, and a repeated `exposed_ports` adds to the first.
 */
export function readNegAnnotation(text: string, servicePorts: readonly number[]): NegAnnotation {
  const root = parseRoot(text);
  if (typeof root === 'string') {
    return { valid: false, problems: [{ cause: 'not-json', message: root, path: [], offset: 0, length: text.length }] };
  }

  const problems: AnnotationProblem[] = [];
  const report = (cause: AnnotationProblem['cause'], { path, place }: Field, message: string): void => {
    problems.push({ cause, message, path, offset: place.offset, length: place.length });
  };
  const holds = (field: Field, type: Node['type'], wording: string): boolean => {
    if (field.value.type !== type && field.value.type !== 'null') {
      report('wrong-type', field, `${field.path.join('.') || 'The annotation'} must be ${wording}.`);
    }
    return field.value.type === type;
  };

  const whole: Field = { key: '', path: [], place: root, value: root };
  const fields = holds(whole, 'object', 'a JSON object') ? fieldsOf(whole) : [];
  const ingress = named(fields, 'ingress').filter((field) => holds(field, 'boolean', 'true or false, without quotes'));
  const isForIngress = ingress.at(-1)?.value.value === true;

  for (const zones of named(fields, 'zones').filter((field) => holds(field, 'array', 'a list of zones'))) {
    for (const value of zones.value.children ?? []) holds({ ...zones, value }, 'string', 'a list of zones');
  }

  const exposedPorts: ExposedPort[] = [];
  const portMaps = named(fields, 'exposed_ports').filter((field) => holds(field, 'object', 'like {"80": {}}'));
  for (const entry of portMaps.flatMap(fieldsOf)) {
    const port = Number(entry.key);
    if (!/^[+-]?\d+$/.test(entry.key) || Math.abs(port) > MAX_INT32) {
      report('wrong-type', entry, `The keys of exposed_ports must be port numbers, and "${entry.key}" is not one.`);
    } else if (!servicePorts.includes(port)) {
      const has = servicePorts.length > 0 ? `its ports are ${servicePorts.join(', ')}` : 'it has no ports';
      report('missing-port', entry, `Port ${port} is exposed, but the Service has no such port: ${has}.`);
    }

    const attributes = holds(entry, 'object', 'like {} or {"name": "my-neg"}') ? fieldsOf(entry) : [];
    const field = named(attributes, 'name').findLast((each) => holds(each, 'string', 'a string'));
    const name = String(field?.value.value ?? '') || undefined;
    if (field && name && isForIngress) {
      report('name-with-ingress', field, `The custom name "${name}" cannot be combined with "ingress": true.`);
    }
    exposedPorts.push({ port, name });
  }

  const [first, ...rest] = problems;
  return first ? { valid: false, problems: [first, ...rest] } : { valid: true, ingress: isForIngress, exposedPorts };
}

/** The syntax tree, or why there is none. The tree's own parser forgives what Go does not, so JSON decides. */
function parseRoot(text: string): Node | string {
  if (text.split(/[[{]/).length > MAX_BRACKETS) return 'The annotation has too many brackets to be read.';
  try {
    JSON.parse(text);
  } catch (error) {
    return `The annotation is not valid JSON (${messageOf(error)}).`;
  }
  return parseTree(text) ?? 'The annotation is empty.';
}

function fieldsOf({ value: object, path }: Field): Field[] {
  return (object.children ?? []).flatMap(({ children: [place, value] = [] }) => {
    const key = String(place?.value);
    return place && value ? [{ key, path: [...path, key], place, value }] : [];
  });
}

function named(fields: readonly Field[], key: string): Field[] {
  return fields.filter((field) => field.key.toLowerCase() === key);
}

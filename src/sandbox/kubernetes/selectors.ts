import { textAt } from '../json.ts';
import type { Call } from './call.ts';
import type { KubeObject } from './objects.ts';
import type { ResourceType } from './resource-types.ts';
import { badRequest } from './status.ts';

export type Filter = (object: KubeObject) => boolean;

const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;
const EQUALITY = /^([\w./-]+)\s*(!=|==?)\s*([^=!\s]*)$/;
const MEMBERSHIP = /^([\w./-]+)\s+(in|notin)\s*\((.*)\)$/;
const EXISTENCE = /^(!?)\s*([\w./-]+)$/;

/** What a list or a watch asks for: its namespace and its selectors. */
export function selectorOf({ type, namespace, request: { query } }: Call): Filter {
  const filters: Filter[] = [
    ({ metadata }) => namespace === undefined || metadata.namespace === namespace,
    ...terms(query.get('labelSelector')).map(labelFilter),
    ...terms(query.get('fieldSelector')).map((term) => fieldFilter(type, term)),
  ];
  return (object) => filters.every((filter) => filter(object));
}

function terms(selector: string | null): string[] {
  return selector ? selector.split(COMMA_OUTSIDE_BRACKETS).map((term) => term.trim()) : [];
}

function labelFilter(term: string): Filter {
  const [, key, operator, operand] = EQUALITY.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  if (key !== undefined && operand !== undefined) {
    const values: (string | undefined)[] = operand.split(',').map((value) => value.trim());
    const negated = operator === '!=' || operator === 'notin';
    return ({ metadata }) => values.includes(metadata.labels?.[key]) !== negated;
  }
  const [, negation, label] = EXISTENCE.exec(term) ?? [];
  if (label === undefined) throw badRequest(`unable to parse requirement: ${term}`);
  return ({ metadata }) => (metadata.labels?.[label] === undefined) === (negation === '!');
}

function fieldFilter(type: ResourceType, term: string): Filter {
  const [, field, operator, value] = EQUALITY.exec(term) ?? [];
  if (field === undefined) throw badRequest(`invalid selector: '${term}'; can't understand '${term}'`);
  if (!['metadata.name', 'metadata.namespace', ...(type.selectableFields ?? [])].includes(field)) {
    throw badRequest(`field label not supported: ${field}`);
  }
  const path = field === 'source' ? 'source.component' : field;
  return (object) => ((textAt(object, path) ?? '') === value) !== (operator === '!=');
}

import type { Refusal } from '../http/messages.ts';
import type { JsonObject } from '../json.ts';
import { malformed } from './errors.ts';

const STRING = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const COMPARISON = /^(type|resourceGroup) ?(=~|==|!~|!=) ?(\$\d+)$/;
const MEMBERSHIP = /^(type|resourceGroup) (!?in~?) ?\( ?(\$\d+(?: ?, ?\$\d+)*) ?\)$/;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export const COLUMNS =
  'id name type tenantId kind location resourceGroup subscriptionId managedBy sku plan properties tags identity zones extendedLocation'.split(
    ' ',
  );

export interface Query {
  filters: ((row: JsonObject) => boolean)[];
  columns: string[];
  order?: 'asc' | 'desc';
  limit?: number;
}

/** Parses the small part of KQL that the sandbox knows, and refuses the rest rather than ignore it. */
export function parseQuery(text: string): Query {
  // Strings are set aside first, so that nothing in one can be taken for syntax.
  const strings: string[] = [];
  const skeleton = text.replace(new RegExp(STRING, 'g'), (literal) => `$${strings.push(unquote(literal)) - 1}`);
  const [table = '', ...steps] = skeleton.split('|').map((step) => step.trim().replace(/\s+/g, ' '));
  if (table.toLowerCase() !== 'resources') throw unsupported(table);

  const query: Query = { filters: [], columns: COLUMNS };
  for (const step of steps) {
    const [, operator, rest = ''] = /^(where|project|(?:order|sort) by|limit|take) (.+)$/.exec(step) ?? [];
    if (operator === 'where') {
      query.filters.push(...rest.split(' and ').map((condition) => parseCondition(condition, strings)));
    } else if (operator === 'project') {
      const columns = rest.split(/ ?, ?/);
      if (!columns.every((column) => query.columns.includes(column))) throw unsupported(step);
      query.columns = columns;
    } else if (operator?.endsWith(' by') && /^id( asc| desc)?$/.test(rest)) {
      // KQL sorts downwards unless told otherwise.
      query.order = rest === 'id asc' ? 'asc' : 'desc';
    } else if ((operator === 'limit' || operator === 'take') && /^\d+$/.test(rest)) {
      query.limit = Number(rest);
    } else {
      throw unsupported(step);
    }
  }
  return query;
}

function parseCondition(condition: string, strings: string[]): (row: JsonObject) => boolean {
  const [, column, operator, operands] = COMPARISON.exec(condition) ?? MEMBERSHIP.exec(condition) ?? [];
  if (!column || !operator || !operands) throw unsupported(condition);
  const fold = (value = ''): string => (operator.endsWith('~') ? value.toLowerCase() : value);
  const values = new Set(operands.split(',').map((operand) => fold(strings[Number(operand.trim().slice(1))])));
  return (row) => values.has(fold(row[column] as string)) !== operator.startsWith('!');
}

function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(.)/g, (_, character: string) => ESCAPES[character] ?? character);
}

function unsupported(part: string): Refusal {
  return malformed('BadRequest', `InvalidQuery: the sandbox does not understand "${part}".`);
}

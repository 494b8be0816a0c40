import { ZodError } from 'zod';
import { messageOf } from '../../common/errors.ts';
import type { Item, Reading, Source } from './source.ts';
import { counted } from '../../common/text.ts';

/** Parses a list page by page. One malformed object makes the whole reading partial. */
export class ReadingBuilder<T extends Item> {
  readonly items: T[] = [];
  private malformed = 0;
  private firstProblem = '';

  constructor(private readonly source: Source<T>) {}

  add(page: Iterable<unknown>): this {
    for (const raw of page) {
      try {
        this.items.push(this.source.parse(raw));
      } catch (error) {
        if (this.malformed++ === 0) this.firstProblem = describeMalformed(error);
      }
    }
    return this;
  }

  finish(serverTime?: number): Reading<T> {
    if (this.malformed === 0) return { status: 'ok', items: this.items, serverTime };
    return {
      status: 'partial',
      found: this.items,
      error: `${counted(this.malformed, 'object')} in ${this.source.name} had an unexpected shape (${this.firstProblem}).`,
      fix: 'Check that nothing alters the objects on their way, such as a proxy or a query that selects fields.',
    };
  }
}

/** A validation failure in one line, with the path of the field. */
export function describeMalformed(error: unknown): string {
  const issue = error instanceof ZodError ? error.issues[0] : undefined;
  if (!issue) return messageOf(error);
  return issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message;
}

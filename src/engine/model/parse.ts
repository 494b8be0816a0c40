import { describeMalformed } from '../../common/malformed.ts';
import { counted } from '../../common/text.ts';
import type { Item, Reading, Source } from './source.ts';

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

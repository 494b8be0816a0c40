import { groupBy } from '../../common/collections.ts';
import { urgency } from '../../engine/scan/report.ts';
import { mentionAt } from './mention.ts';
import type { LocatedObject, TargetView } from './view.ts';

/** VS Code asks for `orphan` and narrows that to `orphan lease` itself, so no sort may crowd out another. */
const MAX_SYMBOLS_OF_A_SORT = 1000;

export interface Cursor {
  text: string;
  offset: number;
  /** The object whose own document this is. */
  self?: LocatedObject;
}

/** What is named at the cursor. Anywhere else in an object's document, its nearest owner. */
export function definitionsAt(cursor: Cursor, views: readonly TargetView[]): LocatedObject[] {
  const { self } = cursor;
  const named = namedAt(cursor, views);
  if (!self) return named;
  // A VM, its NIC, its Node and its Lease can share a name. The one that is meant is the one that it belongs to.
  const owners = self.view.directory.ownersOf(self.known);
  const others = named.filter(({ known }) => known !== self.known);
  const namedOwners = others.filter(({ known }) => owners.includes(known));
  if (others.length > 0) return namedOwners.length > 0 ? namedOwners : others;
  return owners.slice(0, 1).map((known) => ({ view: self.view, known }));
}

/** The whole ownership chain of what is named at the cursor, or of the document's own object. */
export function referencesAt(cursor: Cursor, views: readonly TargetView[]): LocatedObject[] {
  const { self } = cursor;
  const named = namedAt(cursor, views);
  const isAboutSelf = self && (named.length === 0 || named.some(({ known }) => known === self.known));
  const related = (isAboutSelf ? [self] : named).flatMap(({ view, known }) =>
    [...view.directory.ownersOf(known), known, ...view.directory.dependentsOf(known)].map((each) => ({
      view,
      known: each,
    })),
  );
  return [...new Map(related.map((located) => [located.known, located])).values()];
}

/** Objects that have every word of the query in their name, type or verdict. Orphans first. */
export function search(query: string, views: readonly TargetView[]): LocatedObject[] {
  const words = query.toLowerCase().split(/\s+/);
  const rank = ({ known: { resource } }: LocatedObject): number => (resource ? urgency(resource.verdict) : -1);
  const found = views.flatMap((view) =>
    view.directory.listed
      .filter(({ name, type, resource }) => {
        const description = `${name} ${type} ${resource?.verdict ?? ''}`.toLowerCase();
        return words.every((word) => description.includes(word));
      })
      .map((known) => ({ view, known })),
  );
  const sorts = groupBy(found, ({ view, known }) => `${view.targetId} ${known.type} ${known.resource?.verdict ?? ''}`);
  return [...sorts.values()]
    .flatMap((alike) => alike.slice(0, MAX_SYMBOLS_OF_A_SORT))
    .sort((left, right) => rank(right) - rank(left));
}

function namedAt({ text, offset, self }: Cursor, views: readonly TargetView[]): LocatedObject[] {
  return (self ? [self.view] : views).flatMap((view) =>
    (mentionAt(text, offset, view.directory)?.named ?? []).map((known) => ({ view, known })),
  );
}

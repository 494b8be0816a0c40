// Changes to the user's policy. They keep its comments and every other entry as they are.

import { isNode, isSeq, type Document } from 'yaml';
import { idKey } from '../common/ids.ts';
import type { PolicyEntry } from '../engine/model/policy.ts';
import { expiryOf } from './policy-format.ts';

export interface IdEntry extends Pick<PolicyEntry, 'reason' | 'until'> {
  id: string;
}

/** What asking to protect an id came to. `kept`: its entry lasts at least as long already. */
export interface Addition extends IdEntry {
  change: 'added' | 'extended' | 'kept';
}

/** The id or name of an entry that has nothing else to match on. */
export function soleField(entry: PolicyEntry, field: 'id' | 'name'): string | undefined {
  const value = entry[field];
  const isAlone = Object.keys(entry).every((key) => [field, 'reason', 'until'].includes(key));
  return isAlone && typeof value === 'string' ? value : undefined;
}

/** An id that already has an entry keeps the later of the two ends, and its reason unless it is given another. */
export function addEntries(
  document: Document,
  present: readonly PolicyEntry[],
  wanted: readonly IdEntry[],
  defaultReason?: string,
): Addition[] {
  if (!isSeq(document.get('protect'))) document.set('protect', document.createNode([]));
  const list = document.get('protect');
  if (isSeq(list) && list.items.length === 0) list.flow = false;

  const longest = new Map<string, { entry: PolicyEntry; index: number }>();
  for (const [index, entry] of present.entries()) {
    const key = idKey(soleField(entry, 'id') ?? '');
    const rival = longest.get(key);
    if (!rival || expiryOf(entry.until) > expiryOf(rival.entry.until)) longest.set(key, { entry, index });
  }

  return [...new Map(wanted.map((each) => [idKey(each.id), each]))].map(([key, { id, reason, until }]) => {
    const found = longest.get(key);
    if (!found) {
      const entry = { id, reason: reason ?? defaultReason, until };
      document.addIn(['protect'], document.createNode(entry));
      return { ...entry, change: 'added' };
    }
    const { entry, index } = found;
    if (reason !== undefined) document.setIn(['protect', index, 'reason'], reason);
    const kept = { id, reason: reason ?? entry.reason };
    if (expiryOf(until) <= expiryOf(entry.until)) return { ...kept, until: entry.until, change: 'kept' };
    if (until === undefined) document.deleteIn(['protect', index, 'until']);
    else document.setIn(['protect', index, 'until'], until);
    return { ...kept, until, change: 'extended' };
  });
}

/** Removing the last one leaves `protect: []`, which tells a running sweep that this was meant. */
export function removeEntries(document: Document, isRemoved: (index: number) => boolean): void {
  const list = document.get('protect');
  if (!isSeq(list)) return;
  // The comment above an entry may head those below it too, so it stays.
  let carried: string[] = [];
  list.items = list.items.filter((item, index) => {
    if (!isNode(item)) return true;
    if (item.commentBefore) carried.push(item.commentBefore);
    if (isRemoved(index)) return false;
    item.commentBefore = carried.join('\n') || undefined;
    carried = [];
    return true;
  });
  document.comment = [...carried, document.comment ?? []].flat().join('\n') || null;
}

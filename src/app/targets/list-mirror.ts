import { hash } from 'node:crypto';
import { patchOf, type ListPatch } from '../../common/list-patch.ts';
import { AGE } from '../../report/views/watching.ts';

/** What moves by itself: the ages in sentences, and the revision that each renewal of a Lease gives it. */
const DRIFTING = new RegExp(`${AGE.source}|"revision":"[^"]*"`, 'g');

/** Of the items that have only aged, a patch renews this many from the top, and as many of the longest unsent. */
const AGED_PER_PATCH = 100;

interface Sent {
  index: number;
  /** The drifting parts, as the client has them. */
  drift: string;
  /** The patch that last carried it. */
  round: number;
}

/** Remembers what a client has of one list, by digest, to send it only what differs. */
export class ListMirror<Item> {
  private sent = new Map<string, Sent>();
  private round = 0;

  /** With `isExact`, every age is brought up to date as well. `hasNews` is false when only ages differ. */
  patchTo(items: readonly Item[], { isExact = false } = {}): { patch: ListPatch<Item>; hasNews: boolean } {
    const round = ++this.round;
    const entries = items.map((item) => {
      const { digest, drift } = fingerprint(item);
      return { digest, drift, kept: this.sent.get(digest) };
    });
    const hasNews = entries.some(({ kept }) => !kept);

    const aged = entries.filter(({ kept, drift }) => kept && kept.drift !== drift);
    const urgent = aged.splice(0, isExact ? aged.length : AGED_PER_PATCH);
    aged.sort((left, right) => (left.kept?.round ?? 0) - (right.kept?.round ?? 0));
    for (const entry of [...urgent, ...aged.slice(0, AGED_PER_PATCH)]) entry.kept = undefined;

    const { size } = this.sent;
    this.sent = new Map(entries.map(({ digest, drift, kept }, index) => [digest, { drift, round, ...kept, index }]));
    const patch = patchOf(
      items,
      (_, index) => entries[index]?.kept?.index,
      (item) => item,
    );
    return { patch, hasNews: hasNews || size !== this.sent.size };
  }
}

function fingerprint(item: unknown): { digest: string; drift: string } {
  const parts: string[] = [];
  const steady = JSON.stringify(item).replace(DRIFTING, (part) => {
    parts.push(part);
    return '';
  });
  return { digest: hash('sha1', steady, 'base64'), drift: hash('sha1', parts.join(), 'base64') };
}

import { isoTime } from '../../common/time.ts';
import { onlyGap, type Gap } from '../../engine/model/source.ts';
import { isUnread, type ScanReport } from '../../engine/scan/report.ts';
import type { WatchGap } from '../../report/watch-documents.ts';

/** The gaps of a watch: which are open, and which have opened or closed since the last round. */
export class GapLog {
  private readonly gaps = new Map<string, WatchGap>();
  private news: WatchGap[] = [];

  constructor(private readonly onNews: (gap: WatchGap) => void) {}

  get open(): WatchGap[] {
    return [...this.gaps.values()];
  }

  /** For a gap that may have come and gone between two rounds. */
  noteClosed(source: string, gap: Gap, since: number, now: number): void {
    if (!this.gaps.has(source)) this.tell({ source, ...onlyGap(gap), since: isoTime(since), until: isoTime(now) });
  }

  /** Whatever leaves the report incomplete is a gap. Returns the news. */
  follow(report: ScanReport, now: number, sinceOf: (source: string) => number | undefined): WatchGap[] {
    const current = gapsOf(report);
    for (const [source, gap] of this.gaps) {
      if (current.has(source)) continue;
      this.gaps.delete(source);
      this.tell({ ...gap, until: isoTime(now) });
    }
    for (const [source, gap] of current) {
      const known = this.gaps.get(source);
      const open = { source, ...onlyGap(gap), since: known?.since ?? isoTime(sinceOf(source) ?? now) };
      this.gaps.set(source, open);
      if (!known || open.signedOut !== known.signedOut) this.tell(open);
    }
    const { news } = this;
    this.news = [];
    return news;
  }

  private tell(gap: WatchGap): void {
    this.news.push(gap);
    this.onNews(gap);
  }
}

/** By source. What was read and proves too little goes under its kinds, or under what it is about. */
function gapsOf({ sources, coverage }: ScanReport): Map<string, Gap> {
  const unread = sources.filter(isUnread).map((each): [string, Gap] => [each.name, { error: '', fix: '', ...each }]);
  const others = coverage.notExamined
    .filter(({ type, kinds }) => type === 'unjudged' || (type === 'unreadable' && !kinds))
    .map(({ what, why, fix = '', kinds }): [string, Gap] => [kinds?.join(', ') ?? what, { error: why, fix }]);
  return new Map([...unread, ...others]);
}

import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** Also in table.css. */
export const ROW_HEIGHT_PX = 24;

const SPARE_ROWS = 8;

/** Tells which of `count` rows are in view in a scrolling element whose first row is a fixed header. */
export function useVirtualizer(
  scroller: RefObject<HTMLDivElement | null>,
  count: number,
): Virtualizer<HTMLDivElement, Element> {
  const [, setDraws] = useState(0);
  const options = {
    count,
    overscan: SPARE_ROWS,
    paddingStart: ROW_HEIGHT_PX,
    scrollPaddingStart: ROW_HEIGHT_PX,
    estimateSize: () => ROW_HEIGHT_PX,
    getScrollElement: () => scroller.current,
    scrollToFn: elementScroll,
    observeElementOffset,
    observeElementRect,
    onChange: () => setDraws((draws) => draws + 1),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}

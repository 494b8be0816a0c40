/** Where the keyboard goes on from when its control is gone: the view's table, or else the view's tab. */
const FALLBACKS = ['.split [role=grid]', '[role=tab][aria-selected=true]'];

/** A browser drops the focus with the element that had it, such as a closed pane's button. This picks it up again. */
export function keepFocus(): void {
  let last: Element | null = null;
  const restore = (): void => {
    // While the user is elsewhere in VS Code, or in one of its dialogs, the focus is not the page's to take.
    if (!last || !document.hasFocus() || document.activeElement !== document.body) return;
    const places = [last, ...FALLBACKS.map((selector) => document.querySelector(selector))];
    const place = places.find((each) => each?.isConnected);
    if (place instanceof HTMLElement) place.focus({ preventScroll: true });
  };
  document.addEventListener('focusin', () => (last = document.activeElement));
  // A click on plain text lets go of the focus on purpose.
  document.addEventListener('pointerdown', (event) => {
    if (last && !event.composedPath().includes(last)) last = null;
  });
  window.addEventListener('focus', restore);
  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true });
}

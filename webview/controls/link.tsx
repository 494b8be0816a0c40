import type { ComponentChildren, VNode } from 'preact';

interface Props {
  children: ComponentChildren;
  /** For a link whose text is not enough out of context, such as a number. */
  label?: string;
  onClick: () => void;
}

/** Looks like a link, and has no address: nothing on the page can lead out of it. */
export function Link({ children, label, onClick }: Props): VNode {
  return (
    <button type="button" class="link" aria-label={label} onClick={onClick}>
      {children}
    </button>
  );
}

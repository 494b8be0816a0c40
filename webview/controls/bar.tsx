import type { VNode } from 'preact';

/** A picture of a number that is also given as text. */
export function Bar({ share }: { share: number }): VNode {
  return (
    <div class="bar" aria-hidden="true">
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}

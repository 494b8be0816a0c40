import type { VNode } from 'preact';

export function Loading({ label }: { label: string }): VNode {
  return (
    <div class="placeholder">
      <vscode-progress-ring aria-hidden="true" />
      <p role="status">{label}</p>
    </div>
  );
}

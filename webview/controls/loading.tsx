import type { VNode } from 'preact';
import { SPINNER } from '../looks.ts';
import { Icon } from './icon.tsx';

export function Loading({ label }: { label: string }): VNode {
  return (
    <div class="placeholder">
      <Icon {...SPINNER} tone="quiet" />
      <p role="status">{label}</p>
    </div>
  );
}

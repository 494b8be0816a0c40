import type { VNode } from 'preact';
import { Icon, type Look } from './icon.tsx';

export function Status({ look, text }: { look: Look; text: string }): VNode {
  return (
    <span class="status">
      <Icon {...look} />
      <span>{text}</span>
    </span>
  );
}
